package report

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/schema"
	"github.com/mcpctl/mcpctl/internal/text/prose"
	"github.com/mcpctl/mcpctl/internal/text/words"
)

// A signature writes schemas as a programmer writes types: {path: string, depth?: integer = 1}.
// A keyword that has no such form stands in angle brackets, so nothing is lost but what [isMinor] names.
type signature struct {
	*composer
	strings.Builder
	notes []passage // the prose, each piece labelled with the property that it is about
}

// identifier quotes a name that could pass for a part of a signature.
func identifier(name string) string {
	if strings.ContainsAny(name, "(){}<>|&,:?=") {
		return strconv.Quote(name)
	}
	return Name(name)
}

// within returns the label of a property. Of a long one it keeps the end.
func within(label, name string) string {
	const longest = 60
	if label != "" {
		name = label + "." + name
	}
	return prose.ClipStart(name, longest)
}

// colon returns a label as a passage has it.
func colon(label string) string {
	if label == "" {
		return ""
	}
	return Name(label) + ":"
}

// parameters writes an input schema in parentheses.
func (s *signature) parameters(input *exact.Node) {
	if input == nil {
		s.WriteString("()")
		return
	}
	s.describe(input, "inputSchema", "")
	written := s.properties(input, "", "(", ")")
	if input.Get("type").Text() == "object" {
		written = append(written, "type")
	}
	if input.Kind() != '{' {
		s.value(input, "inputSchema")
	}
	s.rest(input, "", append(written, s.definitions(input)...))
}

// root writes a whole schema, unless it has been shown before.
func (s *signature) root(n *exact.Node, label string) {
	isRepeat := len(n.Raw) > 2*shortValue && s.repeats(exact.Digest(exact.Compact(n.Raw)))
	if isRepeat {
		s.WriteString(repeated)
		return
	}
	s.describe(n, label, "")
	s.rest(n, label, append(s.forms(n, label), s.definitions(n)...))
}

// definitions notes each as a type, once in a report. It returns their keywords.
func (s *signature) definitions(root *exact.Node) (written []string) {
	for _, keyword := range root.Members() {
		if !schema.IsDefinitions(keyword) {
			continue
		}
		written = append(written, keyword.Name)
		for _, d := range keyword.Children {
			label := within("", d.Name)
			if s.repeatsDefinition(d) {
				continue
			}
			own := &signature{composer: s.composer}
			own.schema(d, label)
			s.notes = append(s.notes, plainPassage(0, identifier(d.Name)+" =", own.String()))
			s.notes = append(s.notes, own.notes...)
		}
	}
	return written
}

func (s *signature) schema(n *exact.Node, label string) {
	s.describe(n, label, n.Name)
	s.rest(n, label, s.forms(n, label))
}

func isDescription(keyword *exact.Node) bool {
	return keyword.Kind() == '"' && slices.Contains([]string{"description", "title", "$comment"}, keyword.Name)
}

// describe notes the prose of a schema. Generators make a title of a property's name, which adds nothing to it.
func (s *signature) describe(n *exact.Node, label, name string) {
	for _, keyword := range n.Members() {
		if !isDescription(keyword) || len(keyword.Raw) == len(`""`) {
			continue
		}
		text := keyword.Text()
		respells := strings.EqualFold(text, strings.Join(words.Split(name), " "))
		if keyword.Name == "title" && respells && !isFoldable(text) {
			s.folded = true
			continue
		}
		s.notes = append(s.notes, passage{label: colon(label), spans: s.sentences(plain, text)})
	}
}

// forms writes what a schema says a value is, and returns the keywords that it has dealt with.
func (s *signature) forms(n *exact.Node, label string) (written []string) {
	if n.Kind() != '{' {
		s.value(n, label)
		return nil
	}
	implied := "" // the type that goes without saying
	for _, keyword := range n.Members() {
		if !isForm(keyword) {
			continue
		}
		if written != nil {
			s.WriteString(" & ")
		}
		written = append(written, keyword.Name)
		switch keyword.Name {
		case "$ref":
			s.WriteString(identifier(strings.TrimPrefix(keyword.Text(), "#/$defs/")))
		case "const":
			s.value(keyword, label)
			implied = "string"
		case "enum":
			s.each(keyword, "|", label, s.value)
			implied = "string"
		case "anyOf", "oneOf":
			s.each(keyword, "|", label, s.schema)
		case "allOf":
			s.each(keyword, " & ", label, s.schema)
		case "items":
			s.items(keyword, label)
			implied = "array"
		case "properties":
			written = append(written, s.properties(n, label, "{", "}")...)
			implied = "object"
		}
	}

	types := n.Get("type")
	switch {
	case types == nil && written == nil:
		s.WriteString("any")
	case implied != "" && types.Text() == implied:
		written = append(written, "type")
	case written == nil:
		s.typeName(types, label)
		written = append(written, "type")
	}
	return written
}

func isForm(keyword *exact.Node) bool {
	switch keyword.Name {
	case "$ref":
		return keyword.Kind() == '"' && !prose.Is(keyword)
	case "enum", "anyOf", "oneOf", "allOf":
		return len(keyword.Elements()) > 0
	case "items", "properties":
		return keyword.Kind() == '{'
	}
	return keyword.Name == "const"
}

func (s *signature) each(list *exact.Node, separator, label string, write func(*exact.Node, string)) {
	for i, element := range list.Elements() {
		if i > 0 {
			s.WriteString(separator)
		}
		write(element, label)
	}
}

func (s *signature) typeName(n *exact.Node, label string) {
	names := []string{"string", "number", "integer", "boolean", "null", "object", "array"}
	switch {
	case slices.Contains(names, n.Text()):
		s.WriteString(n.Text())
	case len(n.Elements()) > 0:
		s.each(n, "|", label, s.typeName)
	default:
		s.value(n, label)
	}
}

func (s *signature) items(n *exact.Node, label string) {
	isCompound := slices.ContainsFunc(n.Members(), func(keyword *exact.Node) bool {
		return keyword.Name == "default" || keyword.Name != "required" && len(keyword.Elements()) > 1
	})
	if isCompound {
		s.WriteByte('(')
	}
	s.schema(n, label)
	if isCompound {
		s.WriteByte(')')
	}
	s.WriteString("[]")
}

// properties returns the keywords that it has dealt with.
func (s *signature) properties(n *exact.Node, label, open, end string) (written []string) {
	required := make(map[string]bool)
	for _, name := range n.Get("required").Elements() {
		required[string(name.Raw)] = true
	}
	s.WriteString(open)
	for i, property := range n.Get("properties").Members() {
		if i > 0 {
			s.WriteString(", ")
		}
		s.WriteString(identifier(property.Name))
		quoted := string(exact.AppendQuote(nil, property.Name))
		if !required[quoted] {
			s.WriteByte('?')
		}
		delete(required, quoted)
		s.WriteString(": ")
		s.schema(property, within(label, property.Name))
	}
	s.WriteString(end)

	if n.Get("properties").Kind() == '{' {
		written = append(written, "properties")
	}
	if len(required) == 0 && n.Get("required").Kind() == '[' {
		written = append(written, "required")
	}
	return written
}
