// Package schema reads JSON Schema: where subschemas are, which parameters a schema
// declares, and how two schemas differ. Package validate tests values against one.
package schema

import (
	"iter"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// Walk yields s and each subschema, with its path. It never enters data,
// such as a default that happens to have a member called "enum".
func Walk(s *exact.Node) iter.Seq2[*exact.Path, *exact.Node] {
	return func(yield func(*exact.Path, *exact.Node) bool) { visit(nil, s, yield) }
}

func visit(path *exact.Path, s *exact.Node, yield func(*exact.Path, *exact.Node) bool) bool {
	if s.Kind() != '{' {
		return true
	}
	if !yield(path, s) {
		return false
	}
	for _, keyword := range s.Children {
		for subpath, sub := range subschemas(path, keyword) {
			if !visit(subpath, sub, yield) {
				return false
			}
		}
	}
	return true
}

// subschemas yields the schemas directly under one keyword of the schema at path.
func subschemas(path *exact.Path, keyword *exact.Node) iter.Seq2[*exact.Path, *exact.Node] {
	return func(yield func(*exact.Path, *exact.Node) bool) {
		switch {
		case namesSchemas(keyword.Name):
			for _, sub := range keyword.Members() {
				if !yield(path.Member(keyword.Name).Member(sub.Name), sub) {
					return
				}
			}
		case holdsSchemas(keyword.Name) && keyword.Kind() == '[':
			for i, sub := range keyword.Children {
				if !yield(path.Member(keyword.Name).Element(i), sub) {
					return
				}
			}
		case holdsSchemas(keyword.Name):
			yield(path.Member(keyword.Name), keyword)
		}
	}
}

// Sets returns the arrays within the schemas whose order means nothing:
// the values of the keywords required and type, and of an enum without labels.
func Sets(schemas ...*exact.Node) map[*exact.Node]bool {
	sets := make(map[*exact.Node]bool)
	for _, root := range schemas {
		for _, s := range Walk(root) {
			for _, keyword := range s.Children {
				if keyword.Name == "required" || keyword.Name == "type" || keyword.Name == "enum" && !hasLabels(s) {
					sets[keyword] = true
				}
			}
		}
	}
	return sets
}

// hasLabels reports whether a schema has a list that goes with its enum by position, as enumNames does.
// Generators have many names for such a list, and some put it in an object of options.
func hasLabels(s *exact.Node) bool {
	values := len(s.Get("enum").Elements())
	isLabels := func(list *exact.Node) bool {
		asLong := len(list.Elements()) == values
		return list.Kind() == '[' && (asLong || strings.Contains(strings.ToLower(list.Name), "enum"))
	}
	return slices.ContainsFunc(s.Members(), func(keyword *exact.Node) bool {
		isStandard := constrains(keyword) || namesSchemas(keyword.Name) ||
			keyword.Name == "default" || keyword.Name == "examples"
		return !isStandard && (isLabels(keyword) || slices.ContainsFunc(keyword.Members(), isLabels))
	})
}

// texts returns a string, or the strings of an array.
func texts(n *exact.Node) []string {
	if n.Kind() == '"' {
		return []string{n.Text()}
	}
	var all []string
	for _, e := range n.Elements() {
		all = append(all, e.Text())
	}
	return all
}

func set(items []string) map[string]bool {
	s := make(map[string]bool, len(items))
	for _, item := range items {
		s[item] = true
	}
	return s
}
