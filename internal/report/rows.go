package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/definition"
	"github.com/mcpctl/mcpctl/plan"
)

// A row is a detail, or several that say the same of different places.
type row struct {
	rowKey
	values   string // what is short enough to share the row's line
	paths    []string
	old, now []passage
	message  string
}

type rowKey struct {
	action   plan.Action
	rule     plan.RuleID
	risk     plan.Risk
	breaking bool
}

// rows returns the details of an item that is updated. The same edit at several places is one row,
// and rows of one rule stand together.
func (c *composer) rows(details []plan.Detail) (rows []*row) {
	type edit struct {
		rowKey
		before, after, message string
	}
	same := make(map[edit]*row, len(details))
	bare := make(map[edit]*row)
	runs := make(map[rowKey]int)
	for _, d := range details {
		key := edit{rowKey{actionOf(d), d.Rule, d.Risk, d.Breaking}, spelling(d.Before), spelling(d.After), d.Message}
		r := same[key]
		if r == nil {
			r = c.row(key.rowKey, d)
			// Values that are folded may differ.
			if r.old == nil && r.now == nil && r.message == "" {
				shown := edit{rowKey: r.rowKey, after: r.values}
				r = cmp.Or(bare[shown], r)
				bare[shown] = r
			}
			same[key] = r
		}
		if r.paths == nil {
			rows = append(rows, r)
			runs[r.rowKey] = cmp.Or(runs[r.rowKey], len(rows))
		}
		r.paths = append(r.paths, d.Path)
	}
	slices.SortStableFunc(rows, func(a, b *row) int { return runs[a.rowKey] - runs[b.rowKey] })
	return rows
}

func (c *composer) row(key rowKey, d plan.Detail) *row {
	r := &row{rowKey: key, message: d.Message}
	before, after := definition.Parse(d.Before), definition.Parse(d.After)
	isText := before.Kind() == '"' && after.Kind() == '"'
	isList := before.Kind() == '[' && after.Kind() == '['
	form := formOf(d)
	switch {
	case isText && form == textForm:
		r.now = []passage{c.wordDiff(before.Text(), after.Text())}
	case form == summaryForm && c.hidesTrees:
	case c.verbose:
		c.values(r, before, after)
	case form == schemaForm && after == nil:
		c.folded = true // the pointer names what is gone
	case form == schemaForm && before == nil && after.Kind() == '{':
		shape, notes := c.schema(after)
		r.now = notes
		if len(shape) <= shortValue {
			r.values = shape
		} else {
			r.now = slices.Insert(notes, 0, plainPassage(0, "", shape))
		}
	case form == enumForm && isList:
		c.enum(r, before, after)
	case form == patternForm && len(d.Before)+len(d.After) > shortValue && !spellsWords(after):
		c.folded = true
	default:
		c.values(r, before, after)
	}
	return r
}

// values shows both sides of a detail as they are.
func (c *composer) values(r *row, before, after *exact.Node) {
	isShort := func(side *exact.Node) bool { return side == nil || c.fits(side, shortValue/2) }
	switch {
	case isShort(before) && isShort(after):
		var sides []string
		for _, side := range []*exact.Node{before, after} {
			if side != nil {
				sides = append(sides, inline(side))
			}
		}
		r.values = strings.Join(sides, " -> ")
	case before.Kind() == '"' && after.Kind() == '"':
		r.now = []passage{c.wordDiff(before.Text(), after.Text())}
	case after == nil:
		r.now = newComposer(true).outline("", before)
	default:
		if before != nil {
			r.old = newComposer(true).outline("", before)
		}
		r.now = c.outline("", after)
	}
}

// enum shows the values that came and went.
func (c *composer) enum(r *row, before, after *exact.Node) {
	s := &signature{composer: c}
	for _, value := range missing(after, before) {
		s.WriteString(" +")
		s.value(value, "")
	}
	for _, value := range missing(before, after) {
		s.WriteString(" -" + inline(value))
	}
	r.values = strings.TrimSpace(s.String())
	r.now = s.notes
}

// A form is what the values of a detail are, where that gives a shorter way to show them.
type form int

const (
	otherForm form = iota
	textForm
	schemaForm
	enumForm
	patternForm
	summaryForm // its message stands for its values
)

func formOf(d plan.Detail) form {
	switch d.Rule {
	case "text-changed":
		return textForm
	case "parameter-added", "required-parameter-added", "parameter-removed", "alternatives-widened",
		"alternatives-narrowed", "output-field-added", "output-field-removed", "output-schema-added",
		"output-schema-removed", "definition-used":
		return schemaForm
	case "enum-widened", "enum-narrowed", "enum-changed":
		return enumForm
	case "pattern-widened", "pattern-narrowed", "pattern-changed":
		return patternForm
	case "tree-changed", "install-script-added":
		return summaryForm
	}
	return otherForm
}

func actionOf(d plan.Detail) plan.Action {
	if d.Before == nil {
		return plan.Create
	}
	if d.After == nil {
		return plan.Delete
	}
	return plan.Update
}
