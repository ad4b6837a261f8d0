// Package glob matches names against patterns in which * stands for any run of characters.
package glob

import (
	"iter"
	"slices"
	"strings"
)

// IsPattern reports whether s may match more than itself.
func IsPattern(s string) bool { return strings.Contains(s, "*") }

// Match reports whether name matches pattern.
func Match(pattern, name string) bool {
	prefix, rest, wild := strings.Cut(pattern, "*")
	if !wild {
		return pattern == name
	}
	// Taking the first place where each part fits leaves the most for the parts after it.
	name, found := strings.CutPrefix(name, prefix)
	for found {
		var part string
		part, rest, wild = strings.Cut(rest, "*")
		if !wild {
			return strings.HasSuffix(name, part)
		}
		_, name, found = strings.Cut(name, part)
	}
	return false
}

// A Set finds the patterns that match a name without trying each of them.
type Set struct {
	names    map[string]bool
	byPrefix map[string][]string // the patterns, by what comes before their first *
	lengths  []int               // of those prefixes, sorted
}

// NewSet returns a set of names and patterns, which must be distinct.
func NewSet(patterns iter.Seq[string]) *Set {
	s := &Set{names: make(map[string]bool), byPrefix: make(map[string][]string)}
	for pattern := range patterns {
		prefix, _, wild := strings.Cut(pattern, "*")
		if wild {
			s.byPrefix[prefix] = append(s.byPrefix[prefix], pattern)
			s.lengths = append(s.lengths, len(prefix))
		} else {
			s.names[pattern] = true
		}
	}
	slices.Sort(s.lengths)
	s.lengths = slices.Compact(s.lengths)
	return s
}

// Matching returns the members of s that match name, sorted.
func (s *Set) Matching(name string) []string {
	var matching []string
	if s.names[name] {
		matching = append(matching, name)
	}
	for _, length := range s.lengths {
		if length > len(name) {
			break
		}
		for _, pattern := range s.byPrefix[name[:length]] {
			if Match(pattern, name) {
				matching = append(matching, pattern)
			}
		}
	}
	slices.Sort(matching)
	return matching
}
