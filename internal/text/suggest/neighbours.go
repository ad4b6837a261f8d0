package suggest

import (
	"iter"
	"slices"

	"github.com/agext/levenshtein"
)

// Neighbours finds the name that is at most one slip of the hand from a given one, without trying each.
// Two such names become the same when each loses at most one character.
type Neighbours struct{ byRemnant map[string][]string }

// NewNeighbours returns an index of names.
func NewNeighbours(names iter.Seq[string]) *Neighbours {
	n := &Neighbours{byRemnant: make(map[string][]string)}
	for _, name := range slices.Sorted(names) {
		for _, remnant := range remnants(name) {
			n.byRemnant[remnant] = append(n.byRemnant[remnant], name)
		}
	}
	return n
}

// Find returns a name that one of given is, or differs from by a character that is added, lost, changed or moved on.
func (n *Neighbours) Find(given ...string) (name string, found bool) {
	for _, text := range given {
		if slices.Contains(n.byRemnant[text], text) {
			return text, true
		}
		for _, remnant := range remnants(text) {
			for _, name := range n.byRemnant[remnant] {
				if isOneSlip(text, name) {
					return name, true
				}
			}
		}
	}
	return "", false
}

// remnants returns a name, and each way to leave one character out of it. A very long name has only itself.
func remnants(name string) []string {
	const longest = 128
	all := []string{name}
	runes := []rune(name)
	if len(runes) > longest {
		return all
	}
	for i := range runes {
		all = append(all, string(runes[:i])+string(runes[i+1:]))
	}
	return slices.Compact(all)
}

// isOneSlip is for two names that share a remnant. If they have the same characters, one of those has moved.
func isOneSlip(a, b string) bool {
	sorted := func(s string) []rune { return slices.Sorted(slices.Values([]rune(s))) }
	return levenshtein.Distance(a, b, nil) <= 1 || slices.Equal(sorted(a), sorted(b))
}
