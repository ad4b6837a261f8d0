package schema

import (
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
)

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
	switch takes := doc.kindsOf(output, make(map[*exact.Node]kinds)); {
	case takes == others:
		return doc.within(member)
	case refersToRoot(doc):
		return nil // the type would bind there too
	case takes == objects || isObjectUnsaid(output):
		return withObjectType(output)
	}
	return nil
}

// within returns the schema of an object that has the document's value as its one member.
func (d *Document) within(member string) *exact.Node {
	place := exact.Join("/properties", member)
	inner := d.rewrite(func(_, s *exact.Node) *exact.Node {
		if pointer, refers := strings.CutPrefix(s.Get("$ref").Text(), "#"); refers {
			return s.With("$ref", exact.String("#"+place+pointer))
		}
		return s
	})
	wrapped := exact.Object(
		d.root.Get("$schema"),
		exact.String("object").Named("type"),
		exact.Object(without(inner, "$schema").Named(member)).Named("properties"),
		exact.Array(exact.String(member)).Named("required"),
	)
	if !IsPlain(wrapped) {
		return nil
	}
	return wrapped
}

// isObjectUnsaid reports whether a schema's author took it for granted that values are objects.
func isObjectUnsaid(s *exact.Node) bool {
	return s.Get("type") == nil && (s.Get("properties") != nil || !slices.ContainsFunc(s.Children, constrains))
}

func refersToRoot(d *Document) bool {
	for s := range d.Reachable() {
		if d.Target(s) == d.root {
			return true
		}
	}
	return false
}

// kinds is a set of values.
type kinds uint8

const (
	objects kinds = 1 << iota
	others
)

// kindsOf returns the values that s may take, going by its types. known has those of the subschemas seen so far.
func (d *Document) kindsOf(s *exact.Node, known map[*exact.Node]kinds) kinds {
	if takes, seen := known[s]; seen {
		return takes
	}
	takes := objects | others
	known[s] = takes // for a circle that comes back here
	switch types := texts(s.Get("type")); {
	case types == nil:
	case !slices.Contains(types, "object"):
		takes = others
	case len(types) == 1:
		takes = objects
	}
	for _, part := range append([]*exact.Node{d.Target(s)}, s.Get("allOf").Elements()...) {
		takes &= d.kindsOf(part, known)
	}
	for _, choice := range []*exact.Node{s.Get("anyOf"), s.Get("oneOf")} {
		var either kinds
		for _, branch := range choice.Elements() {
			either |= d.kindsOf(branch, known)
		}
		if choice != nil {
			takes &= either
		}
	}
	known[s] = takes
	return takes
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
