package report

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/internal/text/prose"
)

// shortValue is the length up to which a value stays on one line.
const shortValue = 80

// inline returns a value as one line of JSON in which every character is visible.
func inline(n *exact.Node) string {
	// It cannot fail: n has been parsed.
	text, _ := jsontext.AppendFormat(nil, n.Raw, jsontext.SpaceAfterColon(true), jsontext.SpaceAfterComma(true))
	return hidden.Escape(string(hidden.EscapeJSON(text)))
}

// fits reports whether a value can be written as JSON in so many bytes.
// One with a sentence cannot, where each sentence is to be shown once.
func (c *composer) fits(n *exact.Node, room int) bool {
	const indentation = 8 // a value in a lock may be this many times its length on one line
	return len(n.Raw) <= indentation*shortValue && len(inline(n)) <= room && (c.verbose || !holdsSentence(n))
}

func holdsSentence(n *exact.Node) bool {
	return prose.Is(n) && isFoldable(n.Text()) || slices.ContainsFunc(n.Children, holdsSentence)
}

// outline returns all of a value, with less punctuation than JSON and with its prose as prose.
func (c *composer) outline(label string, n *exact.Node) []passage {
	return c.appendOutline(nil, 0, label, n)
}

func (c *composer) appendOutline(all []passage, depth int, label string, n *exact.Node) []passage {
	// What lies deeper is written as JSON, or its indentation would dwarf it.
	const deepest = 25
	isShort := c.fits(n, shortValue-len(label))
	if n.Kind() == '"' && (!isShort || strings.Contains(n.Text(), "\n")) {
		return append(all, passage{depth, label, c.sentences(plain, n.Text())})
	}
	isNested := func(child *exact.Node) bool { return len(child.Children) > 0 || !c.verbose && holdsSentence(child) }
	isFlat := len(n.Children) == 0 || n.Kind() == '[' && !slices.ContainsFunc(n.Children, isNested)
	if isFlat || depth >= deepest || isShort && (label != "" || n.Kind() == '[') {
		return append(all, plainPassage(depth, label, inline(n)))
	}

	if label != "" {
		all = append(all, passage{depth: depth, label: label})
		depth++
	}
	for _, element := range n.Elements() {
		all = c.appendOutline(all, depth, "-", element)
	}
	for _, member := range n.Members() {
		all = c.appendOutline(all, depth, Name(member.Name)+":", member)
	}
	return all
}

// missing returns the elements of a list that another does not have.
func missing(list, other *exact.Node) (elements []*exact.Node) {
	has := make(map[string]bool)
	for _, element := range other.Elements() {
		has[exact.Key(element)] = true
	}
	for _, element := range list.Elements() {
		if !has[exact.Key(element)] {
			elements = append(elements, element)
		}
	}
	return elements
}
