package schema

import (
	"slices"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// Reachable returns the document's subschemas, with those that only a reference leads to.
func (d *Document) Reachable() map[*exact.Node]bool {
	found := make(map[*exact.Node]bool)
	for pending := []*exact.Node{d.root}; len(pending) > 0; pending = pending[1:] {
		s := pending[0]
		if s.Kind() != '{' || found[s] {
			continue
		}
		found[s] = true
		pending = append(pending, d.Target(s)) // it may lie outside $defs
		for _, keyword := range s.Children {
			for _, sub := range subschemas(nil, keyword) {
				pending = append(pending, sub)
			}
		}
	}
	return found
}

// An editor returns what takes the place of a subschema. In s, the subschemas of original have been edited already,
// and the keywords stand in the same order.
type editor func(original, s *exact.Node) *exact.Node

// rewrite edits each subschema of a document. One that would be costly to write out again stays as it is.
func (d *Document) rewrite(edit editor) *exact.Node {
	const mostCopied = 64 << 20
	if copied(d.root) > mostCopied {
		return d.root
	}
	isSubschema := d.Reachable()
	var rebuild func(n *exact.Node) *exact.Node
	rebuild = func(n *exact.Node) *exact.Node {
		rebuilt := n.Map(rebuild)
		if isSubschema[n] {
			return edit(n, rebuilt)
		}
		return rebuilt
	}
	return rebuild(d.root)
}

// copied returns how many bytes it takes to write out each object and array in n.
func copied(n *exact.Node) int {
	if len(n.Children) == 0 {
		return 0
	}
	total := len(n.Raw)
	for _, child := range n.Children {
		total += copied(child)
	}
	return total
}

// without returns s less some keywords.
func without(s *exact.Node, keywords ...string) *exact.Node {
	return s.Map(func(k *exact.Node) *exact.Node {
		if slices.Contains(keywords, k.Name) {
			return nil
		}
		return k
	})
}

func literal(text string) *exact.Node { return &exact.Node{Raw: []byte(text)} }
