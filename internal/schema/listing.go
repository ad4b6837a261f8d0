package schema

import (
	"errors"
	"slices"
	"strings"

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

// WithObjectProperties spells out the top-level properties that are true or false, as MCP required before 2026-07-28.
func WithObjectProperties(s *exact.Node) *exact.Node {
	properties := s.Get("properties")
	if properties == nil {
		return s
	}
	spelt := properties.Map(func(property *exact.Node) *exact.Node {
		switch property.Kind() {
		case 't':
			return exact.Object()
		case 'f':
			return exact.Object(exact.Object().Named("not"))
		}
		return property
	})
	if spelt == properties {
		return s
	}
	return s.With("properties", spelt)
}

// OfObject returns a plain output schema as MCP required it before 2026-07-28, with the type object. One that takes
// no objects becomes that of an object with the one member. It returns nil for one that takes objects among others.
func OfObject(output *exact.Node, member string) *exact.Node {
	if output.Get("type").Text() == "object" {
		return output
	}
	doc := NewDocument(output)
	types := doc.typesOf(output)
	switch {
	case len(types) == 1 && types[0] == "object" && !refersToRoot(doc) && !hasOpenBranch(doc, output):
		return withObjectType(output)
	case len(types) == 0 && !slices.ContainsFunc(output.Children, constrains):
		return withObjectType(output)
	case len(types) == 0 && output.Get("properties") != nil && !refersToRoot(doc):
		return withObjectType(output)
	case len(types) == 0 || slices.Contains(types, "object") || hasOpenBranch(doc, output):
		return nil
	}
	place := exact.Join("/properties", member)
	inner := doc.rewrite(func(_, s *exact.Node) *exact.Node {
		if pointer, refers := strings.CutPrefix(s.Get("$ref").Text(), "#"); refers {
			return s.With("$ref", exact.String("#"+place+pointer))
		}
		return s
	})
	wrapped := exact.Object(
		output.Get("$schema"),
		exact.String("object").Named("type"),
		exact.Object(without(inner, "$schema").Named(member)).Named("properties"),
		exact.Array(exact.String(member)).Named("required"),
	)
	if !IsPlain(wrapped) {
		return nil
	}
	return wrapped
}

func refersToRoot(d *Document) bool {
	for s := range d.Reachable() {
		if d.Target(s) == d.root {
			return true
		}
	}
	return false
}

// hasOpenBranch reports whether the types of s come from alternatives of which one names none.
func hasOpenBranch(d *Document, s *exact.Node) bool {
	s = d.Follow(s)
	branches := slices.Concat(s.Get("anyOf").Elements(), s.Get("oneOf").Elements())
	return s.Get("type") == nil && !all(branches, func(b *exact.Node) bool { return d.Follow(b).Get("type") != nil })
}

// DependsOnPrefix reports whether a validator of draft-07 would apply items to the elements that prefixItems is for.
func DependsOnPrefix(s *exact.Node) bool {
	for _, sub := range Walk(s) {
		if sub.Get("prefixItems") != nil && sub.Get("items") != nil {
			return true
		}
	}
	return false
}
