package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/model/definition"
	"github.com/mcpctl/mcpctl/internal/text/prose"
	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

// A card is an entry as it is read. Text, Markdown and HTML only give it their own syntax.
type card struct {
	*entry
	findings []plan.Finding // those of the entry that are spelled out
	gist     string         // follows the subject on its line
	remarks  []string       // in our own words
	body     []passage
	rows     []*row
}

// isBare reports whether the card is only its first line.
func (k card) isBare() bool {
	return len(k.remarks)+len(k.findings)+len(k.body)+len(k.rows) == 0
}

// card composes an entry. Cards must be composed in the order in which they claim their sentences.
func (c *composer) card(e *entry) card {
	c.recent = c.recent[:0]
	if e.isOneLine {
		return c.summary(e)
	}
	k := card{entry: e}
	k.findings = slices.Clone(e.findings)
	for i, f := range k.findings {
		// Advice that is the same for many tools is given once.
		isRepeat := f.Risk < plan.High && c.repeats(f.Message)
		if isRepeat {
			k.findings[i].Message = ""
		}
	}
	k.remarks = c.remarks(e)
	change := &e.change
	// What the user declares is short, and is theirs: none of it is folded, but for a package's tree.
	values := c
	if change.Section() == plan.Declarations {
		values = newComposer(true)
		values.hidesTrees = !c.verbose
	}
	switch {
	case e.granted != nil:
		k.body = c.tool(definition.Parse(e.granted))
	case change.Action == plan.Update:
		k.rows = values.rows(change.Details)
	default:
		for _, d := range change.Details {
			k.body = append(k.body, values.whole(change, d)...)
			if d.Message != "" {
				k.remarks = append(k.remarks, d.Message)
			}
		}
	}
	return k
}

// summary names what has changed, and shows none of it.
func (c *composer) summary(e *entry) card {
	if !c.verbose {
		return card{entry: e, gist: strings.Join(e.rules(), ", ")}
	}
	k := card{entry: e, findings: e.findings}
	for _, d := range e.change.Details {
		line := fmt.Sprintf("[%s: %s]", d.Rule, rank(d.Risk, d.Breaking))
		if d.Path != "" {
			line = Name(d.Path) + "  " + line
		}
		k.remarks = append(k.remarks, line)
	}
	return k
}

func (c *composer) remarks(e *entry) (remarks []string) {
	change := &e.change
	if change.RenamedFrom != "" {
		remarks = append(remarks, "Renamed from "+Name(change.RenamedFrom)+".")
	}
	if change.Policy != nil {
		policy := Policy(*change.Policy)
		if policy == c.policy && !c.verbose {
			policy = "as for " + c.policyOf
		} else {
			c.policy = policy
			c.policyOf = change.Server + "/" + Name(prose.Clip(change.Name, shortValue))
		}
		remarks = append(remarks, "Policy: "+policy+".")
	}
	if change.NeedsUpgrade {
		remarks = append(remarks,
			`It has not been run. "mcpctl plan --upgrade" shows what it changes; "mcpctl apply --upgrade" locks it.`)
	}
	return remarks
}

// whole returns an item that comes or goes. Of a tool, a prompt or a resource that goes, the name is enough.
func (c *composer) whole(change *plan.Change, d plan.Detail) []passage {
	switch {
	case formOf(d) == summaryForm && c.hidesTrees:
		return nil
	case d.After == nil && change.Kind != state.KindInstructions && !c.verbose:
		return nil
	case d.After == nil:
		return c.outline("", definition.Parse(d.Before))
	case change.Kind == state.KindTool:
		return c.tool(definition.Parse(d.After))
	case change.Kind == state.KindPrompt:
		return c.prompt(definition.Parse(d.After))
	}
	return c.outline("", definition.Parse(d.After))
}
