package schema

import (
	"cmp"
	"slices"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// A Parameter is a top-level property of an input schema, as a caller needs to know it.
type Parameter struct {
	Name        string
	Description string
	Types       []string // empty if the schema does not say
	Required    bool
	Default     *exact.Node
	Enum        *exact.Node
}

// Parameters returns the parameters of an input schema in its own order.
func Parameters(input *exact.Node) []Parameter {
	input = Repair(input)
	doc := NewDocument(input)
	input = doc.Follow(input)
	required := set(texts(input.Get("required")))
	descriptions := make(map[*exact.Node]string) // one copy for all that refer to it
	var parameters []Parameter
	for _, property := range input.Get("properties").Members() {
		get := func(keyword string) *exact.Node {
			return cmp.Or(property.Get(keyword), doc.member(doc.Follow(property), keyword))
		}
		description := get("description")
		if _, read := descriptions[description]; !read {
			descriptions[description] = description.Text()
		}
		parameters = append(parameters, Parameter{
			Name:        property.Name,
			Description: descriptions[description],
			Types:       doc.typesOf(property),
			Required:    required[property.Name] && doc.DefaultOf(property) == nil,
			Default:     doc.DefaultOf(property),
			Enum:        get("enum"),
		})
	}
	return parameters
}

// allowedValues returns the values of const or enum, or nil if s has neither.
func allowedValues(s *exact.Node) []*exact.Node {
	if constant := s.Get("const"); constant != nil {
		return []*exact.Node{constant}
	}
	return s.Get("enum").Elements()
}

func typeOf(value *exact.Node) string {
	switch value.Kind() {
	case '{':
		return "object"
	case '[':
		return "array"
	case '"':
		return "string"
	case '0':
		return "number"
	case 't', 'f':
		return "boolean"
	}
	return "null"
}

// Read turns text from a command line into the JSON value that p takes. Where a
// string is allowed the text stays a string, so "007" and "true" are not changed.
func (p Parameter) Read(text string) *exact.Node {
	if !slices.Contains(p.Types, "string") {
		if value, err := exact.Parse([]byte(text)); err == nil && (p.Types != nil || value.Kind() != '"') {
			return value
		}
	}
	return exact.String(text)
}

// isBareProperties recognises {"path": {"type": "string"}}, written for a schema.
func isBareProperties(s *exact.Node) bool {
	return len(s.Children) > 0 && !slices.ContainsFunc(s.Children, func(m *exact.Node) bool {
		takesObject := holdsSchemas(m.Name) || namesSchemas(m.Name) || m.Name == "const" || m.Name == "dependentRequired"
		return m.Kind() != '{' || takesObject && m.Name != "items"
	})
}
