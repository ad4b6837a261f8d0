package clientfile

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/text/lazy"
)

// yamlLanguage edits a group that is a block mapping at the top of its file.
type yamlLanguage struct{}

var yamlTokens = lazy.Regexp(`(?m)(?:^|[\s\[{,])(?:"(?:[^"\\]|\\.)*"|'[^']*')|(?:^|[ \t])(#[^\r\n]*)`)

func (yamlLanguage) toJSON(text []byte) ([]byte, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var first, second yaml.Node
	if decoder.Decode(&first) == nil && !errors.Is(decoder.Decode(&second), io.EOF) {
		return nil, errors.New("it has more than one YAML document")
	}
	return convert("YAML", yaml.Unmarshal, text)
}

// A yamlGroup is where a group's key and its entries start. Lines count from 0.
type yamlGroup struct {
	key, value *yaml.Node // nil if the file has no such key
	names      []string
	starts     []int // of each entry, and last of what follows the group
}

func findYAML(text []byte, path []string) (g yamlGroup) {
	var document yaml.Node
	_ = yaml.Unmarshal(text, &document) // it has been read before
	end := len(slices.Collect(bytes.Lines(text)))
	if len(document.Content) > 0 {
		for pair := range slices.Chunk(document.Content[0].Content, 2) {
			if g.key != nil {
				end = min(end, pair[0].Line-1)
			} else if slices.Equal(path, []string{pair[0].Value}) {
				g.key, g.value = pair[0], pair[1]
			}
		}
	}
	if g.key != nil && g.value.Kind == yaml.MappingNode {
		for pair := range slices.Chunk(g.value.Content, 2) {
			g.names = append(g.names, pair[0].Value)
			g.starts = append(g.starts, pair[0].Line-1)
		}
	}
	g.starts = append(g.starts, end)
	return g
}

func (yamlLanguage) lines(text []byte) lineFinder {
	return func(path []string) map[string]int {
		g := findYAML(text, path)
		lines := make(map[string]int)
		for i, name := range g.names {
			lines[name] = g.starts[i] + 1
		}
		return lines
	}
}

func (yamlLanguage) edit(text []byte, c Change) ([]byte, error) {
	eol := newline(text)
	if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
		text = append(text, eol...)
	}
	g := findYAML(text, c.Path)
	if g.key == nil {
		whole := renderYAML(exact.Object(c.Put).Named(c.Path[0]), 2)
		return append(text, indented(linesOf(whole), "", eol)...), nil
	}
	lines := slices.Collect(strings.Lines(string(text)))
	if g.value.Style&yaml.FlowStyle != 0 || !slices.IsSorted(g.starts) || slices.Max(g.starts) > len(lines) {
		return nil, errLayout
	}
	indent := "  "
	if g.names != nil {
		indent = indentOf(lines[g.starts[0]])
	}
	var put string
	if c.Put != nil {
		put = indented(linesOf(renderYAML(c.Put, len(indent))), indent, eol)
	}

	place := c.place(g.names)
	if place < 0 {
		lines = slices.Insert(lines, endOfContent(lines, g.starts[len(g.names)]), put)
	}
	for i, name := range slices.Backward(g.names) {
		if !c.drops(name) {
			continue
		}
		start, end := g.starts[i], endOfContent(lines, g.starts[i+1])
		left := indented(commentsIn(strings.Join(lines[start:end], ""), yamlTokens()), indent, eol)
		if i == place {
			left += put
		}
		clear(lines[start:end])
		lines[start] = left
	}
	return []byte(strings.Join(lines, "")), nil
}

// endOfContent moves end back over blank lines and comments, which belong to what follows.
func endOfContent(lines []string, end int) int {
	for end > 0 {
		if line := strings.TrimSpace(lines[end-1]); line != "" && line[0] != '#' {
			break
		}
		end--
	}
	return end
}

func (yamlLanguage) render(_ []string, member *exact.Node) string { return renderYAML(member, 2) }

func renderYAML(member *exact.Node, indent int) string {
	var b strings.Builder
	encoder := yaml.NewEncoder(&b)
	encoder.SetIndent(indent)
	_ = encoder.Encode(yamlNode(exact.Object(member))) // any JSON is YAML
	return b.String()
}

func yamlNode(n *exact.Node) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode}
	switch n.Kind() {
	case '{':
		node.Kind = yaml.MappingNode
		for _, m := range n.Members() {
			node.Content = append(node.Content, yamlNode(exact.String(m.Name)), yamlNode(m))
		}
	case '[':
		node.Kind, node.Style = yaml.SequenceNode, yaml.FlowStyle
		for _, element := range n.Elements() {
			node.Content = append(node.Content, yamlNode(element))
		}
	case '"':
		node.SetString(n.Text())
	default:
		node.Value = string(n.JSON())
	}
	return node
}
