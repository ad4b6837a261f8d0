package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/text/words"
	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

// An entry is what a reviewer reads as one: a change, or the details that several tools share.
type entry struct {
	change   plan.Change // with the details that are shown here
	shared   []string    // the tools' names
	findings []plan.Finding
}

func (e *entry) urgency() (urgency int) {
	for _, d := range e.change.Details {
		urgency = max(urgency, d.Urgency())
	}
	for _, f := range e.findings {
		urgency = max(urgency, f.Risk.Urgency())
	}
	return urgency
}

func (e *entry) risk() (risk plan.Risk) {
	for risk < plan.Critical && (risk+1).Urgency() <= e.urgency() {
		risk++
	}
	return risk
}

func (e *entry) subject() string {
	if e.shared != nil {
		return fmt.Sprintf("%s of %s", words.Count(len(e.shared), "tool"), e.change.Server)
	}
	return subject(e.change.Server, e.change.Kind, e.change.Name)
}

// A layout is a plan arranged for reading.
type layout struct {
	entries []*entry
	folded  int      // cosmetic details
	silent  []string // the items that have no others
}

type itemKey struct {
	server string
	kind   state.Kind
	name   string
}

// arrange folds the cosmetic details, and takes those that tools share out of them, to be shown once.
func arrange(p *plan.Plan, verbose bool) layout {
	var l layout
	findings := make(map[itemKey][]plan.Finding)
	for _, f := range p.Findings {
		key := itemKey{f.Server, f.Kind, f.Name}
		findings[key] = append(findings[key], f)
	}
	take := func(key itemKey) []plan.Finding {
		defer delete(findings, key)
		return findings[key]
	}

	sharers := sharedDetails(p.Changes)
	groups := make(map[string]*entry)
	for i, c := range p.Changes {
		e := &entry{change: c, findings: take(itemKey{c.Server, c.Kind, c.Name})}
		if c.Kind == state.KindServer {
			// A new server has no other change for its launch and its rules.
			launch := take(itemKey{c.Server, state.KindLaunch, ""})
			e.findings = slices.Concat(launch, take(itemKey{c.Server, state.KindRules, ""}))
		}
		e.change.Details = nil
		visible := false
		for j, d := range c.Details {
			if d.Risk == plan.Cosmetic && !verbose {
				l.folded++
				continue
			}
			visible = true
			if sharers[i] == nil || len(sharers[i][j].members) < 2 {
				e.change.Details = append(e.change.Details, d)
			} else if members := sharers[i][j].members; members[0] == i {
				key := fmt.Sprint(members)
				if groups[key] == nil {
					groups[key] = group(p.Changes, members)
					l.entries = append(l.entries, groups[key])
				}
				groups[key].change.Details = append(groups[key].change.Details, sharers[i][j].worst)
			}
		}
		if len(e.change.Details)+len(e.findings) > 0 {
			l.entries = append(l.entries, e)
		} else if !visible {
			l.silent = append(l.silent, c.Server+"/"+Name(c.Name))
		}
	}
	// A finding can come from a change elsewhere: a tool is removed, and its allow block matches nothing.
	for _, f := range p.Findings {
		own := take(itemKey{f.Server, f.Kind, f.Name})
		if own != nil {
			about := plan.Change{Server: f.Server, Kind: f.Kind, Name: f.Name}
			l.entries = append(l.entries, &entry{change: about, findings: own})
		}
	}

	urgencies := make(map[*entry]int, len(l.entries))
	for _, e := range l.entries {
		urgencies[e] = e.urgency()
	}
	slices.SortStableFunc(l.entries, func(a, b *entry) int {
		return cmp.Or(cmp.Compare(a.change.Section(), b.change.Section()), cmp.Compare(urgencies[b], urgencies[a]))
	})
	return l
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

func group(changes []plan.Change, members []int) *entry {
	e := &entry{change: plan.Change{Server: changes[members[0]].Server, Kind: state.KindTool, Action: plan.Update}}
	for _, i := range members {
		e.shared = append(e.shared, Name(changes[i].Name))
		e.change.Allowed = e.change.Allowed || changes[i].Allowed
	}
	slices.Sort(e.shared)
	return e
}

// totals counts changes by risk, and names the findings that should be read first.
func totals(p *plan.Plan) []string {
	var lines []string
	if len(p.Changes) > 0 {
		line := words.Count(len(p.Changes), "change") + ": " + byRisk(p.Changes, riskOfChange)
		breaking := 0
		for _, c := range p.Changes {
			if c.Breaking {
				breaking++
			}
		}
		if breaking > 0 {
			line += fmt.Sprintf("; %d breaking", breaking)
		}
		lines = append(lines, line+".")
	}
	if len(p.Findings) > 0 {
		lines = append(lines, words.Count(len(p.Findings), "finding")+": "+byRisk(p.Findings, riskOfFinding)+".")
	}
	if len(p.Held) > 0 {
		lines = append(lines, words.Count(len(p.Held), "server")+" held.")
	}
	if len(p.Errors) > 0 {
		lines = append(lines, words.Count(len(p.Errors), "server")+" could not be checked.")
	}
	return lines
}

func riskOfChange(c plan.Change) plan.Risk   { return c.Risk }
func riskOfFinding(f plan.Finding) plan.Risk { return f.Risk }

// byRisk counts items at each level, the highest first: "2 high, 1 low".
func byRisk[T any](items []T, risk func(T) plan.Risk) string {
	var counts [plan.Never]int
	for _, item := range items {
		counts[risk(item)]++
	}
	var parts []string
	for level, n := range slices.Backward(counts[:]) {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, plan.Risk(level)))
		}
	}
	return strings.Join(parts, ", ")
}

func heading(section plan.Section) string {
	return []string{"Launches and rules", "Allowed tools", "The rest of the catalog"}[section]
}
