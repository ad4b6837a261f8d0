package clientfile

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/text/lazy"
)

// jsonLanguage is JSON with comments and trailing commas.
type jsonLanguage struct{}

var (
	jsonTokens  = lazy.Regexp(`"(?:[^"\\]|\\.)*"|(//[^\r\n]*|/\*(?s:.*?)\*/)`)
	firstIndent = lazy.Regexp(`(?m)^([ \t]+)"`)
)

// parseJSON adds a line break, which ends a comment on the last line.
func parseJSON(text []byte) (hujson.Value, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}\n")
	}
	if err := exact.CheckDepth(text); err != nil {
		return hujson.Value{}, err
	}
	document, err := hujson.Parse(append(bytes.Clone(text), '\n'))
	if err != nil {
		return hujson.Value{}, syntaxError("JSON", err)
	}
	return document, nil
}

func (jsonLanguage) toJSON(text []byte) ([]byte, error) {
	document, err := parseJSON(text)
	if err != nil {
		return nil, err
	}
	document.Standardize()
	return document.Pack(), nil
}

func nameOf(m hujson.ObjectMember) string { return exact.Text(m.Name.Value.(hujson.Literal)) }

// descend follows path as far as there are objects. It returns the last, the indentation of the line
// that names it, and the rest of the path.
func descend(document hujson.Value, path []string) (object *hujson.Object, indent string, rest []string) {
	object = document.Value.(*hujson.Object) // Parse has checked it
	for ; len(path) > 0; path = path[1:] {
		i := slices.IndexFunc(object.Members, func(m hujson.ObjectMember) bool { return nameOf(m) == path[0] })
		if i < 0 || object.Members[i].Value.Value.Kind() != '{' {
			break
		}
		indent, _ = indentAfter(object.Members[i].Name.BeforeExtra)
		object = object.Members[i].Value.Value.(*hujson.Object)
	}
	return object, indent, path
}

// indentAfter returns the indentation of what follows some space, and whether that starts a line.
func indentAfter(space hujson.Extra) (indent string, startsLine bool) {
	i := bytes.LastIndexByte(space, '\n')
	if i < 0 {
		return "", false
	}
	return indentOf(string(space[i+1:])), true
}

func (jsonLanguage) lines(text []byte) lineFinder {
	document, _ := parseJSON(text) // it has been read before
	lineOf := lineIndex(text)
	return func(path []string) map[string]int {
		object, _, _ := descend(document, path)
		lines := make(map[string]int)
		for _, m := range object.Members {
			lines[nameOf(m)] = lineOf(m.Name.StartOffset)
		}
		return lines
	}
}

func (jsonLanguage) render(_ []string, member *exact.Node) string {
	style := jsonStyle{eol: "\n", unit: "  "}
	return string(exact.AppendQuote(nil, member.Name)) + ": " + style.value(member, "") + "\n"
}

func (jsonLanguage) edit(text []byte, c Change) ([]byte, error) {
	document, err := parseJSON(text)
	if err != nil {
		return nil, err
	}
	object, outer, missing := descend(document, c.Path)
	for _, name := range slices.Backward(missing) {
		c = Change{Put: exact.Object(c.Put).Named(name)}
	}
	e := jsonEditor{object: object, outer: outer, jsonStyle: jsonStyle{eol: newline(text), unit: "  "}}
	if match := firstIndent().FindSubmatch(text); match != nil {
		e.unit = string(match[1])
	}
	e.change(c)
	return bytes.TrimSuffix(document.Pack(), []byte("\n")), nil
}

// A jsonEditor changes the members of one object.
type jsonEditor struct {
	jsonStyle
	object *hujson.Object
	outer  string // the indentation of the object itself
}

func (e *jsonEditor) change(c Change) {
	var names []string
	for _, m := range e.object.Members {
		names = append(names, nameOf(m))
	}
	// The parser marks a trailing comma by space, even none, after the last value.
	endsInComma := names != nil && e.object.Members[len(names)-1].Value.AfterExtra != nil

	place := c.place(names)
	if place >= 0 {
		e.replace(place, c.Put)
	} else if c.Put != nil {
		e.add(c.Put)
	}
	for i, name := range slices.Backward(names) {
		if i != place && c.drops(name) {
			e.remove(i)
		}
	}
	if len(e.object.Members) == 0 {
		return
	}
	last := &e.object.Members[len(e.object.Members)-1].Value
	if endsInComma {
		last.AfterExtra = append(hujson.Extra{}, last.AfterExtra...)
	} else {
		e.object.AfterExtra = slices.Concat(last.AfterExtra, e.object.AfterExtra)
		last.AfterExtra = nil
	}
}

// before returns the space before a member, followed by the comments within it.
func (e *jsonEditor) before(i int) hujson.Extra {
	m := e.object.Members[i]
	space := slices.Clone(m.Name.BeforeExtra)
	indent, _ := indentAfter(space)
	m.Name.BeforeExtra = nil
	for _, comment := range commentsIn(m.Name.String()+m.Value.String(), jsonTokens()) {
		space = append(space, comment+e.eol+indent...)
	}
	return space
}

func (e *jsonEditor) replace(i int, member *exact.Node) {
	e.object.Members[i] = e.member(e.before(i), member)
}

func (e *jsonEditor) add(member *exact.Node) {
	space, closing := e.eol+e.outer+e.unit, e.eol+e.outer
	if n := len(e.object.Members); n > 0 {
		indent, startsLine := indentAfter(e.object.Members[n-1].Name.BeforeExtra)
		space = e.eol + indent
		if !startsLine {
			space = " "
		}
		closing = string(e.object.AfterExtra[len(bytes.TrimRight(e.object.AfterExtra, " \t\r\n")):])
	}
	e.object.Members = append(e.object.Members, e.member(e.joined(e.object.AfterExtra, hujson.Extra(space)), member))
	e.object.AfterExtra = hujson.Extra(closing)
}

func (e *jsonEditor) remove(i int) {
	following := &e.object.AfterExtra
	if i+1 < len(e.object.Members) {
		following = &e.object.Members[i+1].Name.BeforeExtra
	}
	*following = e.joined(e.before(i), *following)
	e.object.Members = slices.Delete(e.object.Members, i, i+1)
}

// joined returns the comments of first, and then second.
func (e *jsonEditor) joined(first, second hujson.Extra) hujson.Extra {
	comments := bytes.TrimRight(first, " \t\r\n")
	endedLine := len(comments) > 0 && bytes.Contains(first[len(comments):], []byte("\n"))
	if endedLine && !bytes.HasPrefix(second, []byte(e.eol)) {
		return slices.Concat(first, bytes.TrimLeft(second, " \t"))
	}
	return slices.Concat(comments, second)
}

// member lays out a member on lines of its own if space starts one, and else within the line.
func (e *jsonEditor) member(space hujson.Extra, n *exact.Node) hujson.ObjectMember {
	indent, startsLine := indentAfter(space)
	style := e.jsonStyle
	if !startsLine {
		style = jsonStyle{}
	}
	return hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: space, Value: hujson.Literal(exact.AppendQuote(nil, n.Name))},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: hujson.Literal(style.value(n, indent))},
	}
}

// A jsonStyle is a line ending and one level of indentation. The zero value keeps to one line.
type jsonStyle struct{ eol, unit string }

func (s jsonStyle) value(n *exact.Node, indent string) string {
	var parts []string
	for _, element := range n.Elements() {
		parts = append(parts, jsonStyle{}.value(element, ""))
	}
	for _, m := range n.Members() {
		parts = append(parts, string(exact.AppendQuote(nil, m.Name))+": "+s.value(m, indent+s.unit))
	}
	switch {
	case parts == nil:
		return string(exact.Compact(n.JSON()))
	case n.Kind() == '[':
		return "[" + strings.Join(parts, ", ") + "]"
	}
	gap := cmp.Or(s.eol, " ") + indent
	return "{" + gap + s.unit + strings.Join(parts, ","+gap+s.unit) + gap + "}"
}
