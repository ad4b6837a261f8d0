package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/state"
)

// shortValue is the length up to which a value stays on one line.
const shortValue = 80

// inline returns a value as one line of JSON in which every character is visible.
func inline(n *exact.Node) string {
	// It cannot fail: n has been parsed.
	text, _ := jsontext.AppendFormat(nil, n.Raw, jsontext.SpaceAfterColon(true), jsontext.SpaceAfterComma(true))
	return hidden.Escape(string(hidden.EscapeJSON(text)))
}

// brief returns a detail's values as JSON, if they are short enough to share its line.
func brief(values ...*exact.Node) string {
	var parts []string
	for _, value := range values {
		if len(value.JSON()) > 8*shortValue {
			return ""
		}
		if value != nil {
			parts = append(parts, inline(value))
		}
	}
	if text := strings.Join(parts, " -> "); len(text) <= shortValue/2 {
		return text
	}
	return ""
}

// outline writes all of a value, with less punctuation than JSON and with its prose as prose.
func (w *printer) outline(gutter string, n *exact.Node) {
	w.outlineAt(gutter, "", n)
}

func (w *printer) outlineAt(gutter, label string, n *exact.Node) {
	// What lies deeper is written as JSON, or its indentation would dwarf it.
	const deepest = 60 // columns
	text := n.Text()
	isShort := len(n.Raw) <= 8*shortValue && len(label)+len(inline(n)) <= shortValue
	isProse := strings.Contains(text, "\n") || n.Kind() == '"' && !isShort
	isFlat := len(n.Children) == 0 || n.Kind() == '[' && !slices.ContainsFunc(n.Children, hasChildren)
	fitsLine := isShort && (label != "" || n.Kind() == '[')
	if !isProse && (isFlat || fitsLine || len(gutter) >= deepest) {
		w.wrap(gutter, strings.TrimSpace(label+" "+inline(n)))
		return
	}

	if label != "" {
		w.wrap(gutter, label)
		gutter += "  "
	}
	if isProse {
		w.prose(gutter, text)
	}
	for _, element := range n.Elements() {
		w.outlineAt(gutter, "-", element)
	}
	for _, member := range n.Members() {
		w.outlineAt(gutter, Name(member.Name)+":", member)
	}
}

func hasChildren(n *exact.Node) bool { return len(n.Children) > 0 }

// prose writes text of any origin, each of its lines behind the gutter.
func (w *printer) prose(gutter, text string) {
	for line := range strings.SplitSeq(text, "\n") {
		w.wrap(gutter, hidden.Escape(line))
	}
}

// wrap writes one escaped line. A terminal's own wrapping would put a server's
// words in the first column, and a code block would hide them off to the right.
func (w *printer) wrap(gutter, line string) {
	room := max(w.Width-len(gutter), 30)
	for w.Width > 0 && len(line) > room {
		cut := strings.LastIndexByte(line[:room+1], ' ')
		if cut < room/2 {
			cut = room
			for !utf8.RuneStart(line[cut]) {
				cut--
			}
		}
		w.line(gutter, w.highlight(line[:cut]))
		line = strings.TrimPrefix(line[cut:], " ")
	}
	if line == "" {
		gutter = strings.TrimRight(gutter, " ")
	}
	w.line(gutter, w.highlight(line))
}

// Policy describes a policy in one line.
func Policy(p state.Policy) string {
	parts := []string{"no effects"}
	if p.Undecided {
		parts[0] = "effects undecided, so taken for a mutation"
	} else if len(p.Effects) > 0 {
		parts[0] = "effects " + strings.Trim(fmt.Sprint(p.Effects), "[]")
	}
	size := humanize.IBytes(uint64(p.MaxOutput))
	if p.MaxOutput%1000 == 0 {
		size = humanize.Bytes(uint64(p.MaxOutput))
	}
	parts = append(parts, "timeout "+p.Timeout.String(), "output up to "+size)
	if p.SkipValidation {
		parts = append(parts, "schemas not checked")
	}
	for _, name := range slices.Sorted(maps.Keys(p.Arguments)) {
		parts = append(parts, Name(name)+" "+p.Arguments[name].String())
	}
	return strings.Join(parts, ", ")
}
