package plan

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/state"
)

// Diff returns every difference between two locks, ranked, in the order in which to read them.
func Diff(prior, next *state.Lock) *Plan {
	p := &Plan{FormatVersion: FormatVersion}
	old, now := newInspector(prior), newInspector(next)
	var items, served []item
	for _, address := range union(prior.Servers, next.Servers) {
		before, after := prior.Servers[address], next.Servers[address]
		if before == after {
			continue
		}
		s := newServerDiff(address, before, after)
		changed := s.items()
		changes := s.declaration(changed)
		if len(changed)+len(changes) == 0 {
			continue
		}
		items = append(items, changed...)
		served = append(served, s.newlyServed()...)
		p.Changes = append(p.Changes, changes...)
		p.Highlights = append(p.Highlights, s.highlights(changes, changed)...)
		p.Context = append(p.Context, s.context())
		if after != nil {
			p.Findings = append(p.Findings, s.findings(changed, old, now)...)
		}
	}

	changes := make([]Change, len(items))
	ofChanged, ofServed := make([]review, len(items)), make([]review, len(served))
	rescue.Range(len(items), func(i int) { changes[i], ofChanged[i] = items[i].compare(old, now) })
	rescue.Range(len(served), func(i int) { ofServed[i] = served[i].reread(now) })
	p.Changes = append(p.Changes, changes...)
	for _, r := range slices.Concat(ofServed, ofChanged) {
		p.Findings = append(p.Findings, r.findings...)
		p.Highlights = append(p.Highlights, r.highlights...)
	}
	p.Standing = untold(Standing(next), p.Findings)
	p.rank()
	return p
}

// untold returns the findings that are about nothing that told already is.
func untold(findings, told []Finding) []Finding {
	// Two rules may speak of one entry of an allowlist, each in its own words.
	topic := func(f Finding) Finding {
		if f.Kind == state.KindRules && f.evidence != "" {
			return Finding{Server: f.Server, evidence: f.evidence}
		}
		return f
	}
	known := make(map[Finding]bool, len(told))
	for _, f := range told {
		known[topic(f)] = true
	}
	return slices.DeleteFunc(findings, func(f Finding) bool { return known[topic(f)] })
}

// rank gives each change its risk, and sorts: launches and rules, allowed tools, the rest.
func (p *Plan) rank() {
	type subject struct {
		server string
		kind   state.Kind
		name   string
	}
	worst := make(map[subject]Risk)
	for _, f := range p.Findings {
		key := subject{f.Server, f.Kind, f.Name}
		worst[key] = max(worst[key], f.Risk)
		if f.Kind == state.KindLaunch {
			key.kind = state.KindServer // a new server's launch is part of it
			worst[key] = max(worst[key], f.Risk)
		}
	}
	for i := range p.Changes {
		c := &p.Changes[i]
		slices.SortStableFunc(c.Details, func(a, b Detail) int { return b.Urgency() - a.Urgency() })
		c.Risk = max(c.Details[0].Risk, worst[subject{c.Server, c.Kind, c.Name}])
		c.Breaking = slices.ContainsFunc(c.Details, func(d Detail) bool { return d.Breaking })
	}
	slices.SortStableFunc(p.Changes, func(a, b Change) int {
		return cmp.Or(
			cmp.Compare(a.Section(), b.Section()),
			cmp.Compare(b.urgency(), a.urgency()),
			cmp.Compare(a.Server, b.Server),
		)
	})
	slices.SortStableFunc(p.Highlights, Highlight.compare)
	slices.SortStableFunc(p.Findings, func(a, b Finding) int { return cmp.Compare(b.Risk, a.Risk) })
}

// Urgency orders what is to be read first: by risk, and at one risk what is breaking.
// Of that, a changed default leads, because it gives no error.
func (d Detail) Urgency() int {
	urgency := d.Risk.Urgency()
	if d.Breaking {
		urgency++
	}
	if d.Rule == defaultChanged.ID {
		urgency++
	}
	return urgency
}

// Urgency is the least that a detail of this risk has.
func (r Risk) Urgency() int { return 3 * int(r) }

func (c *Change) urgency() int { return max(c.Risk.Urgency(), c.Details[0].Urgency()) }

// A Section is a part of the reading order.
type Section int

// The sections, in order.
const (
	Declarations Section = iota // servers, launches, pins and rules
	AllowedTools
	Others
)

// Section returns where in a report the change belongs.
func (c *Change) Section() Section {
	switch {
	case slices.Contains([]state.Kind{state.KindServer, state.KindLaunch, state.KindPins, state.KindRules}, c.Kind):
		return Declarations
	case c.Allowed:
		return AllowedTools
	}
	return Others
}

func (r Rule) detail(path string, before, after *exact.Node) Detail {
	return Detail{Path: path, Rule: r.ID, Risk: r.Risk, Breaking: r.Breaking, Before: before.JSON(), After: after.JSON()}
}

// differences calls found for each innermost place at which two values differ.
func differences(path string, before, after *exact.Node, found func(path string, before, after *exact.Node)) {
	switch {
	case exact.SameText(before.JSON(), after.JSON()):
	case before.Kind() == '{' && after.Kind() == '{':
		for _, pair := range exact.Pairs(before, after) {
			differences(exact.Join(path, pair.Name), pair.Before, pair.After, found)
		}
	case before.Kind() == '[' && after.Kind() == '[' && len(before.Children) == len(after.Children):
		for i := range before.Children {
			differences(path+"/"+strconv.Itoa(i), before.Children[i], after.Children[i], found)
		}
	case !exact.Equal(before, after):
		found(path, before, after)
	}
}
