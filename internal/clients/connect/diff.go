package connect

import (
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/clients/importer"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/secret"
)

// show adds an entry to the diff. It is written out anew, with no line of the file:
// a neighbour on the same line, or a comment, may hold a secret.
func (s *site) show(sign string, entry *exact.Node, literals []importer.Secret) {
	masked := masker(slices.Concat(literals, s.credentials())).node(entry)
	for line := range strings.Lines(s.rewrite.file.Render(s.group, masked.Named(secret.Mask("", entry.Name)))) {
		s.rewrite.Diff += sign + line
	}
}

// credentials returns the values that are known to be secrets, whatever they look like.
func (s *site) credentials() (all []importer.Secret) {
	if s.Config == nil {
		return nil
	}
	for _, declared := range s.Config.Servers {
		for _, env := range declared.Launch.Credentials() {
			if slices.Contains(declared.Launch.NotSensitive, env) {
				continue
			}
			for _, value := range s.valuesOf(env) {
				all = append(all, importer.Secret{Value: value})
			}
		}
	}
	return all
}

// A masker hides each value that holds one of its secrets. It hides the whole, which may have more.
type masker []importer.Secret

func (m masker) node(n *exact.Node) *exact.Node {
	var children []*exact.Node
	for _, child := range n.Children {
		children = append(children, m.node(child).Named(secret.Mask("", child.Name)))
	}
	switch n.Kind() {
	case '{':
		return exact.Object(children...)
	case '[':
		return exact.Array(children...)
	case '"':
		return exact.String(m.text(n.Text()))
	case '0':
		if m.text(string(n.JSON())) == secret.Masked {
			return exact.String(secret.Masked)
		}
	}
	return n
}

func (m masker) text(value string) string {
	// The importer reads a header without its repeated spaces, and any text without its NULs.
	plain := strings.Join(strings.Fields(strings.ReplaceAll(value, "\x00", "")), " ")
	isHeld := func(s importer.Secret) bool {
		return s.Value != "" && (strings.Contains(value, s.Value) || strings.Contains(plain, s.Value))
	}
	if slices.ContainsFunc(m, isHeld) {
		return secret.Masked
	}
	return secret.Mask("", value)
}
