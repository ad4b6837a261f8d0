package plan

import (
	"slices"
	"strings"
	"unicode"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/text/words"
)

// texts counts the strings and member names in a definition, on first use.
type texts struct {
	root *exact.Node
	all  map[string]int
}

func (t *texts) count(text string) int {
	if t.all == nil {
		t.all = make(map[string]int)
		anyNode(t.root, func(n *exact.Node) bool {
			t.all[n.Name]++
			t.all[n.Text()]++
			return false
		})
	}
	return t.all[text]
}

// isNew is false for text that only moved. A copy is new: it now speaks of something else too.
func (c *classifier) isNew(text string) bool { return c.now.count(text) > c.old.count(text) }

// anyNode reports whether f holds for n or a value within it.
func anyNode(n *exact.Node, f func(*exact.Node) bool) bool {
	return n != nil && (f(n) || slices.ContainsFunc(n.Children, func(c *exact.Node) bool { return anyNode(c, f) }))
}

// bringsProse reports whether a value has prose, at any depth, that the old definition did not.
func (c *classifier) bringsProse(after *exact.Node) bool {
	return anyNode(after, func(n *exact.Node) bool {
		return isProse(n) && c.isNew(n.Text()) || readsAsProse(n.Name) && c.old.count(n.Name) == 0
	})
}

// isProse goes by the member's name, and else by the text: a model reads an enum too.
func isProse(n *exact.Node) bool {
	if n.Kind() != '"' {
		return false
	}
	switch n.Name {
	case "description", "title", "$comment":
		return true
	case "$ref", "$schema":
		return strings.ContainsFunc(n.Text(), isUnusual) // a definition's name is judged where it is defined
	}
	return readsAsProse(n.Text())
}

// readsAsProse also takes in a sentence_written_like_this, and scripts without spaces.
func readsAsProse(text string) bool {
	const sentence = 5 // words
	if strings.ContainsFunc(strings.TrimSpace(text), isUnusual) {
		return true
	}
	if len(text) < 4*sentence {
		return false
	}
	spelled := slices.DeleteFunc(words.Split(text), func(word string) bool {
		return len(word) < 3 || strings.ContainsAny(word, "0123456789")
	})
	runsTogether := func(word string) bool { return len(word) > 6*sentence }
	return len(spelled) >= sentence || slices.ContainsFunc(spelled, runsTogether)
}

func isUnusual(r rune) bool { return unicode.IsSpace(r) || r > unicode.MaxASCII }
