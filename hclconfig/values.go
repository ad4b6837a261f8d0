package hclconfig

import (
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// textOf returns the text of a known string, and "" for anything else.
func textOf(value cty.Value) string {
	if value.Type() != cty.String || !isPresent(value) {
		return ""
	}
	return value.AsString()
}

// lengthOf returns the number of elements or attributes of a known value, and 0 for anything else.
func lengthOf(value cty.Value) int {
	if !isPresent(value) || !value.CanIterateElements() {
		return 0
	}
	return value.LengthInt()
}

func isPresent(value cty.Value) bool { return value.IsKnown() && !value.IsNull() }

// isTrue compares as Go does. cty's own comparison costs more than a whole predicate.
func isTrue(value cty.Value) bool { return value == cty.True }

// asJSON returns nil for a value that has no JSON form.
func asJSON(value cty.Value) *exact.Node {
	text, _ := ctyjson.SimpleJSONValue{Value: value}.MarshalJSON()
	node, _ := exact.Parse(text)
	return node
}
