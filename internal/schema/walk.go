// Package schema reads JSON Schema: where subschemas are, which parameters a schema
// declares, and how two schemas differ. Package validate tests values against one.
package schema

import (
	"iter"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// holdsSchemas reports whether a keyword's value is a schema or an array of schemas.
func holdsSchemas(keyword string) bool {
	switch keyword {
	case "items", "prefixItems", "additionalItems", "unevaluatedItems", "contains",
		"additionalProperties", "unevaluatedProperties", "propertyNames", "contentSchema",
		"allOf", "anyOf", "oneOf", "not", "if", "then", "else":
		return true
	}
	return false
}

// namesSchemas reports whether a keyword's value maps names to schemas.
func namesSchemas(keyword string) bool {
	switch keyword {
	case "properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions":
		return true
	}
	return false
}

// Walk yields s and each subschema, with its pointer. It never enters data,
// such as a default that happens to have a member called "enum".
func Walk(s *exact.Node) iter.Seq2[string, *exact.Node] {
	return func(yield func(string, *exact.Node) bool) { visit("", s, yield) }
}

func visit(path string, s *exact.Node, yield func(string, *exact.Node) bool) bool {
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
func subschemas(path string, keyword *exact.Node) iter.Seq2[string, *exact.Node] {
	return func(yield func(string, *exact.Node) bool) {
		switch {
		case namesSchemas(keyword.Name):
			for _, sub := range keyword.Members() {
				if !yield(exact.Join(path+"/"+keyword.Name, sub.Name), sub) {
					return
				}
			}
		case holdsSchemas(keyword.Name) && keyword.Kind() == '[':
			for i, sub := range keyword.Children {
				if !yield(path+"/"+keyword.Name+"/"+strconv.Itoa(i), sub) {
					return
				}
			}
		case holdsSchemas(keyword.Name):
			yield(path+"/"+keyword.Name, keyword)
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
	isLabels := func(list *exact.Node) bool {
		asLong := len(list.Elements()) == len(s.Get("enum").Elements())
		return list.Kind() == '[' && (asLong || strings.Contains(strings.ToLower(list.Name), "enum"))
	}
	return slices.ContainsFunc(s.Members(), func(keyword *exact.Node) bool {
		isStandard := constrains(keyword) || namesSchemas(keyword.Name) ||
			keyword.Name == "default" || keyword.Name == "examples"
		return !isStandard && (isLabels(keyword) || slices.ContainsFunc(keyword.Members(), isLabels))
	})
}

// A Document is a schema in which local references can be followed.
type Document struct {
	root    *exact.Node
	targets map[string]*exact.Node
}

// NewDocument returns the document whose references start at root.
func NewDocument(root *exact.Node) *Document { return &Document{root: root} }

// Resolve returns what a local $ref points at, and its pointer.
// Any other reference gives nil: nothing is ever fetched.
func (d *Document) Resolve(ref string) (*exact.Node, string) {
	fragment, local := strings.CutPrefix(ref, "#")
	pointer, err := url.PathUnescape(fragment)
	if !local || err != nil {
		return nil, ""
	}
	if d.targets == nil {
		d.targets = maps.Collect(Walk(d.root))
	}
	if target := d.targets[pointer]; target != nil || !strings.HasPrefix(pointer, "/") {
		return target, pointer
	}
	return d.root.At(pointer), pointer
}

// Follow returns s, or what it refers to.
func (d *Document) Follow(s *exact.Node) *exact.Node {
	for range exact.MaxDepth {
		target, _ := d.Resolve(s.Get("$ref").Text())
		if target == nil {
			break
		}
		s = target
	}
	return s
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
