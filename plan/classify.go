package plan

import (
	"cmp"
	"slices"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/text/prose"
	"github.com/mcpctl/mcpctl/state"
)

// A classifier collects the details of one definition.
type classifier struct {
	before, after *exact.Node
	old, now      texts
	details       []Detail
}

// compareDefinitions returns at least one detail for two definitions that are not equal.
func compareDefinitions(kind state.Kind, before, after *exact.Node) []Detail {
	c := &classifier{before: before, after: after, old: texts{root: before}, now: texts{root: after}}
	switch {
	case kind == state.KindInstructions:
		c.text("", before, after)
	case kind == state.KindTool && before == nil:
		c.add(toolAdded, "", nil, after)
	case kind == state.KindTool && after == nil:
		c.add(toolRemoved, "", before, nil)
	case kind == state.KindTool:
		c.tool()
	case before == nil:
		c.add(itemAdded, "", nil, after)
	case after == nil:
		c.add(itemRemoved, "", before, nil)
	default:
		c.within("", before, after, c.member)
	}
	if len(c.details) == 0 {
		c.add(memberChanged, "", before, after)
	}
	return c.details
}

// add records a detail. Whatever its rule, one that brings new prose is of high risk.
func (c *classifier) add(rule Rule, path string, before, after *exact.Node) *Detail {
	d := rule.detail(path, before, after)
	if d.Risk < High && c.bringsProse(after) {
		d.Risk = High
	}
	c.details = append(c.details, d)
	return &c.details[len(c.details)-1]
}

// within calls classify for each place at which two values differ. If the pointers of
// those places would dwarf the values, it records one detail, of a risk that covers whatever they hold.
func (c *classifier) within(path string, before, after *exact.Node, classify func(string, *exact.Node, *exact.Node)) {
	if before != nil && after != nil && cmp.Or(before.CheckPointers(path), after.CheckPointers(path)) != nil {
		detail := c.add(memberChanged, path, before, after)
		detail.Risk = High
		return
	}
	differences(path, before, after, classify)
}

// member classifies what has no meaning to us but as text.
func (c *classifier) member(path string, before, after *exact.Node) {
	isText := func(n *exact.Node) bool { return n == nil || n.Kind() == '"' }
	if isText(before) && isText(after) && (prose.Is(before) || prose.Is(after)) {
		c.text(path, before, after)
	} else {
		c.add(memberChanged, path, before, after)
	}
}

// text classifies a string that was added, removed or reworded.
func (c *classifier) text(path string, before, after *exact.Node) {
	rule := textChanged
	switch {
	case before == nil && !c.isNew(after.Text()),
		after == nil && c.now.count(before.Text()) >= c.old.count(before.Text()):
		rule = textMoved
	case before == nil:
		rule = textAdded
	case after == nil:
		rule = textRemoved
	}
	c.add(rule, path, before, after)
}

func (c *classifier) tool() {
	for _, p := range exact.Pairs(c.before, c.after) {
		path := exact.Join("", p.Name)
		objects := cmp.Or(p.Before.Kind(), '{') == '{' && cmp.Or(p.After.Kind(), '{') == '{'
		holdsHints := objects && (p.Name == "annotations" || p.Name == "execution")
		switch {
		case exact.SameText(p.Before.JSON(), p.After.JSON()):
		case p.Name == "name":
			c.add(toolRenamed, path, p.Before, p.After)
		case p.Name == "outputSchema" && p.Before == nil:
			c.add(outputSchemaAdded, path, nil, p.After)
		case p.Name == "outputSchema" && p.After == nil:
			c.add(outputSchemaGone, path, p.Before, nil)
		case p.Name == "inputSchema" || p.Name == "outputSchema":
			c.schemas(path, p.Before, p.After, p.Name == "outputSchema")
		case holdsHints && len(p.Before.Members())+len(p.After.Members()) == 0:
			c.add(respelled, path, p.Before, p.After)
		case holdsHints:
			c.within(path, cmp.Or(p.Before, exact.Object()), cmp.Or(p.After, exact.Object()), c.hint)
		default:
			c.within(path, p.Before, p.After, c.member)
		}
	}
}

// hint compares what an annotation claims, where saying nothing is the unsafe default.
func (c *classifier) hint(path string, before, after *exact.Node) {
	var safe, unsafe string
	switch path {
	case "/annotations/readOnlyHint", "/annotations/idempotentHint":
		safe = "true"
		unsafe = "false"
	case "/annotations/destructiveHint", "/annotations/openWorldHint":
		safe = "false"
		unsafe = "true"
	case "/execution/taskSupport":
		unsafe = `"forbidden"`
	default:
		c.member(path, before, after)
		return
	}
	old, now := cmp.Or(string(before.JSON()), unsafe), cmp.Or(string(after.JSON()), unsafe)
	readOnly := c.after.At("/annotations/readOnlyHint").Kind() == 't'
	switch {
	case old == now:
		c.add(respelled, path, before, after)
	case path == "/execution/taskSupport" && now == `"required"`:
		c.add(taskRequired, path, before, after)
	case now == safe && readOnly && slices.Contains([]string{"destructiveHint", "idempotentHint"}, after.Name):
		c.add(hintRedundant, path, before, after)
	case now == safe:
		c.add(hintSafer, path, before, after)
	case old == safe:
		c.add(hintLessSafe, path, before, after)
	default:
		c.member(path, before, after)
	}
}
