package report

import (
	"slices"
	"strings"
)

// place names the row's pointers. What they all start and end with is written once: /policies/{a, b}/timeout.
func (r *row) place() string {
	if len(r.paths) == 1 {
		return pointer(r.paths[0])
	}
	all := make([][]string, len(r.paths))
	for i, path := range r.paths {
		all[i] = strings.Split(path, "/")
	}
	// Each pointer keeps one token at least.
	first := all[0]
	head, tail := len(first)-1, len(first)
	for _, tokens := range all {
		head = min(head, len(tokens)-1, commonStart(first, tokens))
	}
	for _, tokens := range all {
		tail = min(tail, len(tokens)-head-1, commonStart(reversed(first), reversed(tokens)))
	}
	names := make([]string, len(all))
	for i, tokens := range all {
		names[i] = identifier(strings.Join(tokens[head:len(tokens)-tail], "/"))
	}
	place := Name(strings.Join(first[:head], "/")+"/") + "{" + strings.Join(names, ", ") + "}"
	if tail > 0 {
		place += Name("/" + strings.Join(first[len(first)-tail:], "/"))
	}
	return place
}

func pointer(path string) string {
	if path == "" {
		return "(the whole)"
	}
	return Name(path)
}

func commonStart(a, b []string) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

func reversed(tokens []string) []string {
	tokens = slices.Clone(tokens)
	slices.Reverse(tokens)
	return tokens
}
