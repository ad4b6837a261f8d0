package plan

import (
	"slices"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/text/prose"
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
		return prose.Is(n) && c.isNew(n.Text()) || prose.Reads(n.Name) && c.old.count(n.Name) == 0
	})
}
