package report

import (
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/text/lazy"
	"github.com/mcpctl/mcpctl/internal/text/prose"
)

// rest writes the keywords that are left, and last the default.
func (s *signature) rest(n *exact.Node, label string, written []string) {
	separator := "<"
	for _, keyword := range n.Members() {
		if keyword.Name == "default" || isDescription(keyword) || slices.Contains(written, keyword.Name) {
			continue
		}
		if isMinor(keyword) {
			s.folded = true
			continue
		}
		s.WriteString(separator + identifier(keyword.Name) + "=")
		separator = ", "
		switch keyword.Name {
		case "type":
			s.typeName(keyword, label)
		case "additionalProperties", "propertyNames", "not":
			s.schema(keyword, label)
		default:
			s.value(keyword, within(label, keyword.Name))
		}
	}
	if separator != "<" {
		s.WriteByte('>')
	}
	if fallback := n.Get("default"); fallback != nil {
		s.WriteString(" = ")
		s.value(fallback, within(label, "default"))
	}
}

// isMinor reports whether a keyword only narrows what is accepted, and gives a model no words to read.
func isMinor(keyword *exact.Node) bool {
	switch keyword.Name {
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
		"minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties":
		return keyword.Kind() == '0'
	case "additionalProperties":
		return keyword.Kind() == 'f'
	case "$schema":
		dialect := strings.TrimPrefix(strings.TrimPrefix(keyword.Text(), "http://"), "https://")
		return strings.HasPrefix(dialect, "json-schema.org/draft") && len(dialect) < shortValue/2
	case "pattern":
		return keyword.Kind() == '"' && len(keyword.Raw) > shortValue/2 && !spellsWords(keyword)
	}
	return false
}

var letters = lazy.Regexp(`[A-Za-z]{3,}`)

// spellsWords reports whether a pattern has more in it than ranges, escapes and hexadecimal digits.
func spellsWords(pattern *exact.Node) bool {
	isWord := func(run string) bool { return strings.Trim(run, "abcdefABCDEF") != "" }
	return prose.Is(pattern) || slices.ContainsFunc(letters().FindAllString(pattern.Text(), -1), isWord)
}

// value writes data as JSON. What is long, or has a sentence, goes among the notes.
func (s *signature) value(n *exact.Node, label string) {
	if s.fits(n, shortValue) {
		s.WriteString(inline(n))
		return
	}
	s.WriteString("…")
	s.notes = append(s.notes, s.outline(colon(label), n)...)
}
