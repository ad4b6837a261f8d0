package schema

import (
	"errors"
	"slices"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// ForModel returns a repaired input schema in the shape that model providers insist on: an object with properties,
// valid as 2020-12 whichever draft it names. A schema that has that shape is returned as it is.
func ForModel(input *exact.Node) (*exact.Node, error) {
	switch {
	case input == nil || input.Kind() == 'n':
		input = exact.Object()
	case input.Kind() != '{':
		return nil, errors.New("its input schema is not a JSON object")
	case isBareProperties(input):
		input = Repair(exact.Object(input.Named("properties")))
	case input.Get("$ref") != nil && input.Get("properties") == nil:
		input = withRootInlined(input)
	}
	declared := input.Get("type")
	switch {
	case declared != nil && !slices.Contains(texts(declared), "object"):
		return nil, errors.New("its input schema does not describe an object")
	case declared == nil && input.Get("properties") == nil && slices.ContainsFunc(input.Children, isNotOfObjects):
		return nil, errors.New("its input schema has neither a type nor properties")
	}
	input = withObjectType(input) // arguments are never anything else
	if input.Get("properties") == nil {
		return input.With("properties", exact.Object()), nil
	}
	if input.Get("properties").Kind() != '{' {
		return nil, errors.New("the properties of its input schema are not a JSON object")
	}
	return input, nil
}

func isNotOfObjects(k *exact.Node) bool {
	return constrains(k) && k.Name != "required" && k.Name != "additionalProperties" && k.Name != "$id"
}

// withRootInlined puts the definition that a schema only refers to in its place, where clients look for properties.
func withRootInlined(s *exact.Node) *exact.Node {
	doc := NewDocument(s)
	target := doc.Target(s)
	if target.Get("$defs") != nil || target.Get("definitions") != nil || doc.hasInnerResources() {
		return s
	}
	if inlined := doc.inline(s); inlined != nil && target.Get("$anchor") == nil {
		return inlined
	}
	return s
}

func withObjectType(s *exact.Node) *exact.Node {
	object := exact.String("object")
	switch declared := s.Get("type"); {
	case declared == nil:
		return exact.Object(append([]*exact.Node{object.Named("type")}, s.Children...)...)
	case declared.Text() != "object":
		return s.With("type", object)
	}
	return s
}

// WithModernTuples rewrites a schema of an older draft that has a list of items, which model providers refuse.
func WithModernTuples(s *exact.Node) *exact.Node {
	for sub := range NewDocument(s).Reachable() {
		if sub.Get("items").Kind() == '[' {
			return Repair(without(s, "$schema"))
		}
	}
	return s
}

// HasIgnoredKeywords reports whether a schema of draft-07 or before has constraints beside a $ref.
// That draft ignores them, and the TypeScript client does not.
func HasIgnoredKeywords(s *exact.Node) bool {
	if d, _ := draftOf(s.Get("$schema")); d > draft7 {
		return false
	}
	isIgnored := func(k *exact.Node) bool { return k.Name != "$ref" && constrains(k) }
	for _, sub := range Walk(s) {
		if sub.Get("$ref") != nil && slices.ContainsFunc(sub.Children, isIgnored) {
			return true
		}
	}
	return false
}

// WithoutNames removes the names of a schema and its parts, if no reference needs them. The TypeScript client
// keeps one schema for each $id, so it would check a result against the schema of another tool.
func WithoutNames(s *exact.Node) *exact.Node {
	doc := NewDocument(s)
	nested := doc.hasInnerResources()
	for sub := range doc.Reachable() {
		if sub.Get("$ref") != nil && (nested || doc.Target(sub) == nil) {
			return s
		}
	}
	return doc.rewrite(func(_, s *exact.Node) *exact.Node { return without(s, "$id", "$anchor") })
}

// WithoutHeaders removes each x-mcp-header.
func WithoutHeaders(s *exact.Node) *exact.Node {
	return NewDocument(s).rewrite(func(_, s *exact.Node) *exact.Node { return without(s, "x-mcp-header") })
}
