package schema

import (
	"cmp"
	"strconv"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// Declared maps each name that an input schema declares, in the object to which some steps lead, to its schemas.
// It looks into alternatives, and a name leads into the items of an array.
func Declared(input *exact.Node, steps ...string) map[string][]*exact.Node {
	if input.Kind() == '{' && isBareProperties(input) {
		input = exact.Object(input.Named("properties"))
	}
	doc := NewDocument(input)
	declared := doc.properties([]*exact.Node{input}, false)
	for _, step := range steps {
		if _, err := strconv.Atoi(step); err == nil && declared[step] == nil {
			continue // an index, and the items are there already
		}
		declared = doc.properties(declared[step], true)
	}
	return declared
}

// Declares reports whether an input schema declares what some steps lead to.
func Declares(input *exact.Node, steps []string) bool {
	last := len(steps) - 1
	if Declared(input, steps[:last]...)[steps[last]] != nil {
		return true
	}
	_, err := strconv.Atoi(steps[last])
	return err == nil && last > 0 && Declares(input, steps[:last])
}

// DefaultAt returns the default of what some steps lead to, or nil.
func DefaultAt(input *exact.Node, steps []string) (value *exact.Node) {
	last := len(steps) - 1
	doc := NewDocument(input)
	for _, s := range Declared(input, steps[:last]...)[steps[last]] {
		value = cmp.Or(value, doc.DefaultOf(s))
	}
	return value
}

func (d *Document) properties(pending []*exact.Node, ofItems bool) map[string][]*exact.Node {
	declared := make(map[string][]*exact.Node)
	seen := make(map[*exact.Node]bool)
	for ; len(pending) > 0; pending = pending[1:] {
		s := pending[0]
		if s == nil || seen[s] {
			continue
		}
		seen[s] = true
		for _, property := range s.Get("properties").Members() {
			declared[property.Name] = append(declared[property.Name], property)
		}
		pending = append(pending, d.Target(s), s.Get("then"), s.Get("else"))
		if ofItems {
			pending = append(pending, s.Get("items"))
		}
		for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
			pending = append(pending, s.Get(keyword).Elements()...)
		}
	}
	return declared
}
