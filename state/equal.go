package state

import (
	"bytes"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/schema"
)

// Equal reports whether two definitions of a kind are the same. They may differ
// only in white space outside strings, string escapes, the order of object
// members, the spelling of numbers, and the order of required, enum and type
// where those are keywords of a tool's schemas.
func Equal(kind Kind, a, b Definition) bool {
	if len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) || exact.SameText(a, b) {
		return true
	}
	if !exact.SameStrings(a, b) {
		return false
	}
	x, y := canonical(kind, a), canonical(kind, b)
	return x != nil && bytes.Equal(x, y)
}

// Digest identifies a definition. Those that are [Equal] share one.
func Digest(kind Kind, d Definition) string { return exact.Digest(canonical(kind, d)) }

func canonical(kind Kind, d Definition) []byte {
	node := d.tree()
	var sets map[*exact.Node]bool
	if kind == KindTool {
		sets = schema.Sets(node.Get("inputSchema"), node.Get("outputSchema"))
	}
	return exact.AppendCanonical(nil, node, sets)
}
