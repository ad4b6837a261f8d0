package limit

import (
	"maps"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/state"
)

// Show returns an input schema that tells a model of its limits, so that it need not find them by being refused.
// A parameter that must be absent is left out. The schema must be an object with properties.
func Show(input *exact.Node, limits map[string]state.Limit) *exact.Node {
	for _, key := range slices.Sorted(maps.Keys(limits)) {
		l, steps := limits[key], Steps(key)
		properties := input.Get("properties")
		property := properties.Get(steps[0])
		switch {
		case property.Kind() != '{':
			continue
		case len(steps) > 1:
			property = describe(property, string(exact.Marshal(key))+" must be "+l.String())
		case l.Absent:
			property = nil
			input = withRequired(input, steps[0], false)
		default:
			property = narrow(describe(property, "It must be "+l.String()), l)
			if !l.Optional && defaultAt(input, steps) == nil {
				input = withRequired(input, steps[0], true)
			}
		}
		input = input.With("properties", properties.With(steps[0], property))
	}
	return input
}

func describe(property *exact.Node, sentence string) *exact.Node {
	text := strings.TrimSpace(property.Get("description").Text() + "\n" + sentence + ".")
	return property.With("description", exact.String(text))
}

// narrow adds the keywords that say a bound exactly. Providers differ on all but a plain string or number.
func narrow(property *exact.Node, l state.Limit) *exact.Node {
	kind := property.Get("type").Text()
	for _, b := range l.Bounds {
		switch {
		case b.IsList() && kind == "string":
			property = withValues(property, b.OneOf)
		case b.Between[0] != nil && (kind == "number" || kind == "integer"):
			property = withEnd(property, "minimum", parse(b.Between[0]), +1)
			property = withEnd(property, "maximum", parse(b.Between[1]), -1)
		}
	}
	return property
}

func withValues(property *exact.Node, values []state.Definition) *exact.Node {
	own := property.Get("enum")
	var both []*exact.Node
	for _, text := range values {
		value := parse(text)
		isOwn := own == nil || slices.ContainsFunc(own.Elements(), func(v *exact.Node) bool { return exact.Equal(v, value) })
		if value.Kind() == '"' && isOwn {
			both = append(both, value)
		}
	}
	if both == nil {
		return property // an empty enum is not a valid schema
	}
	return property.With("enum", exact.Array(both...))
}

// withEnd keeps the schema's own end of a range if it lies further inward, which is the sign of their difference.
func withEnd(property *exact.Node, keyword string, end *exact.Node, inward int) *exact.Node {
	own, hasOwn := property.Get(keyword).Number()
	ours, valid := end.Number()
	if !valid || hasOwn && own.Cmp(ours) == inward {
		return property
	}
	return property.With(keyword, end)
}

func withRequired(input *exact.Node, name string, required bool) *exact.Node {
	names := input.Get("required").Elements()
	isIt := func(n *exact.Node) bool { return n.Text() == name }
	switch {
	case slices.ContainsFunc(names, isIt) == required:
		return input
	case required:
		names = append(slices.Clone(names), exact.String(name))
	default:
		names = slices.DeleteFunc(slices.Clone(names), isIt)
	}
	return input.With("required", exact.Array(names...))
}
