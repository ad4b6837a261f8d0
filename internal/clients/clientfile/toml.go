package clientfile

import (
	"bytes"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/address"
	"github.com/mcpctl/mcpctl/internal/text/lazy"
)

type tomlLanguage struct{}

var tomlTokens = lazy.Regexp(`"""(?s:\\.|.)*?"{3,5}|'''(?s:.*?)'{3,5}|"(?:[^"\\]|\\.)*"|'[^']*'|(#[^\r\n]*)`)

func (tomlLanguage) toJSON(text []byte) ([]byte, error) { return convert("TOML", toml.Unmarshal, text) }

// A statement is a table's header or an assignment within an entry, as whole lines.
type statement struct {
	entry      string
	start, end int
	isHeader   bool
}

// statements returns those of the entries of the table at path.
func statements(text []byte, path []string) (all []statement) {
	var parser unstable.Parser
	var table []string
	for parser.Reset(text); parser.NextExpression(); {
		expression := parser.Expression()
		isHeader := expression.Kind != unstable.KeyValue
		span := expression.Raw
		var key []string
		for parts := expression.Key(); parts.Next(); {
			key = append(key, string(parts.Node().Data))
			if isHeader {
				span = parts.Node().Raw
			}
		}
		if isHeader {
			table = key
		} else {
			key = slices.Concat(table, key)
		}
		if len(key) > len(path) && slices.Equal(key[:len(path)], path) {
			start := bytes.LastIndexByte(text[:span.Offset], '\n') + 1
			_, rest, _ := bytes.Cut(text[span.Offset+span.Length:], []byte("\n"))
			all = append(all, statement{key[len(path)], start, len(text) - len(rest), isHeader})
		}
	}
	return all
}

func (tomlLanguage) lines(text []byte) lineFinder {
	lineOf := lineIndex(text)
	return func(path []string) map[string]int {
		lines := make(map[string]int)
		for _, s := range slices.Backward(statements(text, path)) {
			lines[s.entry] = lineOf(s.start)
		}
		return lines
	}
}

func (l tomlLanguage) edit(text []byte, c Change) ([]byte, error) {
	eol := newline(text)
	dropped := slices.DeleteFunc(statements(text, c.Path), func(s statement) bool { return !c.drops(s.entry) })
	var names []string
	for _, s := range dropped {
		names = append(names, s.entry)
	}
	// A new header anywhere but in place of another would take over the assignments after it.
	place := c.place(names)
	isInPlace := place >= 0 && dropped[place].isHeader

	var out []byte
	position := 0
	keepUpTo := func(end int) {
		kept := text[position:end]
		if position > 0 && (len(out) == 0 || bytes.HasSuffix(out, []byte(eol+eol))) {
			kept = bytes.TrimLeft(kept, "\r\n") // the blank line after what has gone
		}
		out = append(out, kept...)
	}
	for i, s := range dropped {
		keepUpTo(s.start)
		source := string(text[s.start:s.end])
		out = append(out, indented(commentsIn(source, tomlTokens()), indentOf(source), eol)...)
		if isInPlace && i == place {
			out = append(out, indented(linesOf(l.render(c.Path, c.Put)), indentOf(source), eol)...)
		}
		position = s.end
	}
	keepUpTo(len(text))

	if c.Put != nil && !isInPlace {
		for len(out) > 0 && !bytes.HasSuffix(out, []byte(eol+eol)) {
			out = append(out, eol...)
		}
		return append(out, indented(linesOf(l.render(c.Path, c.Put)), "", eol)...), nil
	}
	if position == len(text) && bytes.HasSuffix(out, []byte(eol+eol)) {
		out = out[:len(out)-len(eol)]
	}
	return out, nil
}

func (tomlLanguage) render(path []string, member *exact.Node) string {
	var header []string
	for _, name := range append(slices.Clone(path), member.Name) {
		header = append(header, tomlKey(name))
	}
	return "[" + strings.Join(header, ".") + "]\n" + indented(tomlAssignments(member), "", "\n")
}

func tomlKey(name string) string {
	if address.IsName(name) {
		return name
	}
	return string(exact.AppendQuote(nil, name))
}

func tomlAssignments(object *exact.Node) (all []string) {
	for _, m := range object.Members() {
		all = append(all, tomlKey(m.Name)+" = "+tomlValue(m))
	}
	return all
}

func tomlValue(n *exact.Node) string {
	var elements []string
	for _, element := range n.Elements() {
		elements = append(elements, tomlValue(element))
	}
	switch {
	case n.Kind() == '[':
		return "[" + strings.Join(elements, ", ") + "]"
	case len(n.Members()) > 0:
		return "{ " + strings.Join(tomlAssignments(n), ", ") + " }"
	}
	return string(n.JSON()) // TOML reads JSON's strings, numbers and booleans
}
