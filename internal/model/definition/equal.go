// Package definition reads the items of a catalog: when two are the same, and what a tool claims of itself.
package definition

import (
	"bytes"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/schema"
	"github.com/mcpctl/mcpctl/state"
)

// Parse returns the tree of a definition, or nil for one that is absent or not well-formed.
func Parse(d state.Definition) *exact.Node {
	if d == nil {
		return nil // without the cost of an error
	}
	node, _ := exact.Parse(d)
	return node
}

// Equal reports whether two definitions of a kind are the same. They may differ only in white space outside
// strings, string escapes, the order of object members, the spelling of numbers, and the order of those keywords
// of a tool's schemas that are sets.
func Equal(kind state.Kind, a, b state.Definition) bool {
	if bytes.Equal(a, b) || exact.SameText(a, b) {
		return true
	}
	if !exact.SameStrings(a, b) {
		return false
	}
	x, y := canonical(kind, a), canonical(kind, b)
	return x != nil && bytes.Equal(x, y)
}

// Digest identifies a definition. Those that are [Equal] share one.
func Digest(kind state.Kind, d state.Definition) string { return exact.Digest(canonical(kind, d)) }

func canonical(kind state.Kind, d state.Definition) []byte {
	node := Parse(d)
	var sets map[*exact.Node]bool
	if kind == state.KindTool {
		sets = schema.Sets(node.Get("inputSchema"), node.Get("outputSchema"))
	}
	return exact.AppendCanonical(nil, node, sets)
}
