package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

// An arrangement is the changes of one plan as entries, in the order in which to read them.
type arrangement struct {
	entries  []*entry
	first    map[itemKey]*entry // that shows each item
	cosmetic int                // details that are not shown
	silent   []string           // the items that have no others
}

type arranger struct {
	arrangement
	Options
	changes  []plan.Change
	findings map[itemKey][]plan.Finding // that no entry has yet
	groups   map[string]*entry          // by their members
}

// arrange folds the cosmetic details, and takes those that tools share out of them, to be shown once.
func arrange(p *plan.Plan, opts Options) arrangement {
	a := &arranger{
		Options: opts, changes: p.Changes,
		findings: make(map[itemKey][]plan.Finding), groups: make(map[string]*entry),
	}
	a.first = make(map[itemKey]*entry, len(p.Changes))
	for _, f := range p.Findings {
		key := itemKey{f.Server, f.Kind, f.Name}
		a.findings[key] = append(a.findings[key], f)
	}
	if opts.Summary {
		for _, c := range p.Changes {
			a.add(&entry{change: c, findings: a.takeFindings(&c)})
		}
	} else {
		for i, shares := range sharedDetails(p.Changes) {
			a.change(i, shares)
		}
		a.grants()
	}
	// A finding can come from a change elsewhere: a tool is removed, and its allow block matches nothing.
	for _, f := range p.Findings {
		about := plan.Change{Server: f.Server, Kind: f.Kind, Name: f.Name}
		own := a.takeFindings(&about)
		if own != nil {
			a.add(&entry{change: about, findings: own})
		}
	}
	for _, h := range p.Highlights {
		e := a.first[itemKey{h.Server, h.Item, h.Name}]
		if e != nil && !slices.Contains(e.highlights, h.Kind) {
			e.highlights = append(e.highlights, h.Kind)
		}
	}

	urgencies := make(map[*entry]int, len(a.entries))
	for _, e := range a.entries {
		urgencies[e] = e.urgency()
	}
	slices.SortStableFunc(a.entries, func(x, y *entry) int {
		return cmp.Or(cmp.Compare(x.change.Section(), y.change.Section()), cmp.Compare(urgencies[y], urgencies[x]))
	})
	return a.arrangement
}

func (a *arranger) add(e *entry) {
	e.isOneLine = a.Summary
	a.entries = append(a.entries, e)
	a.first[keyOf(&e.change)] = e
}

// takeFindings returns those of a change, and leaves none of them for another entry.
func (a *arranger) takeFindings(c *plan.Change) (findings []plan.Finding) {
	keys := []itemKey{keyOf(c)}
	// A new server has no other change for its launch and its rules.
	if c.Kind == state.KindServer && c.Action == plan.Create {
		keys = append(keys, itemKey{c.Server, state.KindLaunch, ""}, itemKey{c.Server, state.KindRules, ""})
	}
	for _, key := range keys {
		findings = append(findings, a.findings[key]...)
		delete(a.findings, key)
	}
	return findings
}

// change adds the entry of one change, and those of the details that it is the first to share.
func (a *arranger) change(i int, shares []*share) {
	c := &a.changes[i]
	e := &entry{change: *c, findings: a.takeFindings(c)}
	e.change.Details = nil
	visible := false
	for j, d := range c.Details {
		if d.Risk == plan.Cosmetic && !a.Verbose {
			a.cosmetic++
			continue
		}
		visible = true
		switch {
		case shares == nil || len(shares[j].members) < 2:
			e.change.Details = append(e.change.Details, d)
		case shares[j].members[0] == i:
			g := a.group(shares[j].members)
			g.change.Details = append(g.change.Details, shares[j].worst)
		}
	}
	if len(e.change.Details)+len(e.findings) > 0 {
		a.add(e)
	} else if !visible {
		a.silent = append(a.silent, c.Server+"/"+Name(c.Name))
	}
}

// group returns the entry for the details that these changes, and no others, share.
func (a *arranger) group(members []int) *entry {
	key := fmt.Sprint(members)
	if e := a.groups[key]; e != nil {
		return e
	}
	e := &entry{change: plan.Change{Server: a.changes[members[0]].Server, Kind: state.KindTool, Action: plan.Update}}
	for _, i := range members {
		c := &a.changes[i]
		e.shared = append(e.shared, identifier(c.Name))
		e.change.Allowed = e.change.Allowed || c.Allowed
		a.first[keyOf(c)] = cmp.Or(a.first[keyOf(c)], e)
	}
	slices.Sort(e.shared)
	a.groups[key] = e
	a.entries = append(a.entries, e)
	return e
}

// grants gives each tool that is now allowed an entry, which shows all that the model will read.
func (a *arranger) grants() {
	for _, c := range a.changes {
		for _, d := range c.Details {
			if d.Definition == nil {
				continue
			}
			tool := plan.Change{
				Server: c.Server, Kind: state.KindTool, Name: jsontext.Pointer(d.Path).LastToken(),
				Action: plan.Create, Allowed: true, Details: []plan.Detail{d},
			}
			a.add(&entry{change: tool, granted: d.Definition, findings: a.takeFindings(&tool)})
		}
	}
}

// A share is one edit, and the changes that have it. Its rank may differ among them.
type share struct {
	members []int
	worst   plan.Detail
}

func (s *share) add(member int, d plan.Detail) {
	if len(s.members) == 0 || s.members[len(s.members)-1] != member {
		s.members = append(s.members, member)
	}
	if d.Urgency() > s.worst.Urgency() {
		s.worst = d
	}
}

// sharedDetails returns the share of each detail of each updated tool.
func sharedDetails(changes []plan.Change) [][]*share {
	type key struct {
		server, path, before, after string
		cosmetic                    bool
	}
	index := make(map[key]*share)
	sharers := make([][]*share, len(changes))
	for i, c := range changes {
		if c.Kind != state.KindTool || c.Action != plan.Update {
			continue
		}
		for _, d := range c.Details {
			k := key{c.Server, d.Path, spelling(d.Before), spelling(d.After), d.Risk == plan.Cosmetic}
			if index[k] == nil {
				index[k] = &share{worst: d}
			}
			index[k].add(i, d)
			sharers[i] = append(sharers[i], index[k])
		}
	}
	return sharers
}

// spelling takes away the indentation that a value has in a lock.
func spelling(value []byte) string {
	if len(value) > 0 && (value[0] == '{' || value[0] == '[') {
		value = exact.Compact(value)
	}
	return string(value)
}
