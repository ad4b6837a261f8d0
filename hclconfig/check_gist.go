package hclconfig

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Gists returns a text for each check, by its kind and name, such as "tool no_deletes". It changes with the
// condition and with the locals and variables that this reads, and not with layout, comments or the message.
func (c *Checks) Gists() map[string]string {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	gists := make(map[string]string)
	for kind, blocks := range c.blocks {
		for _, block := range blocks {
			gists[string(kind)+" "+block.name] = c.loader.gist(block.condition.expr)
		}
	}
	return gists
}

func (l *loader) gist(expr hclsyntax.Expression) string {
	at := expr.Range()
	tokens, _ := hclsyntax.LexExpression(at.SliceBytes(l.sources[at.Filename]), at.Filename, at.Start) // it has parsed
	var parts []string
	for _, token := range tokens {
		if token.Type != hclsyntax.TokenComment && token.Type != hclsyntax.TokenNewline {
			parts = append(parts, string(token.Bytes))
		}
	}
	seen := make(map[string]bool)
	for _, reference := range expr.Variables() {
		root := reference.RootName()
		name := root + "." + stepName(reference, 1)
		if (root == "var" || root == "local") && !seen[name] {
			seen[name] = true
			value, _ := reference[:min(2, len(reference))].TraverseAbs(l.globals) // the load has reported any fault
			// A local may hold a credential beside what the check reads, and its marker is another in each load.
			parts = append(parts, l.references.display(value.GoString()))
		}
	}
	return strings.Join(parts, "\x00")
}
