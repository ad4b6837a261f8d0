package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/internal/text/prose"
	"github.com/mcpctl/mcpctl/internal/text/words"
	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

const (
	briefHeading  = "Look first"
	briefLines    = 25
	briefFindings = 10 // of those lines
	briefSubjects = 8  // that one line names
)

// A brief is what a report starts with.
type brief struct {
	points []*point
	// rest counts the highlights that have no line, or is empty.
	rest string
}

// A point is one line of a brief: a finding or a highlight, with all the items that have it.
type point struct {
	pointKey
	subjects []pointSubject // the first few
	items    int
	count    int // of highlights
	last     itemKey
}

type pointKey struct {
	part    int                // of the layout
	label   string             // of that part
	kind    plan.HighlightKind // empty for a finding
	message string
	quote   string
	allowed bool
	server  string // empty if the line is for all servers
}

type pointSubject struct {
	itemKey
	within []string // what stands in parentheses after its name
}

func newBrief(parts []*part) brief {
	findings := findingPoints(parts)
	findings = findings[:min(len(findings), briefFindings)]
	room := briefLines - len(findings)

	// A line for each server says more. Where there is no room for that, servers share a line.
	points := highlightPoints(parts, true)
	if len(points) > room {
		points = highlightPoints(parts, false)
	}
	shown, left := choose(points, room)
	b := brief{points: append(findings, shown...), rest: countLeft(left)}
	slices.SortStableFunc(b.points, func(x, y *point) int { return cmp.Compare(x.part, y.part) })
	return b
}

// A grouper gathers items into points, in the order in which each point first comes up.
type grouper struct {
	points []*point
	index  map[pointKey]*point
}

// add takes the parameters of one item to come one after another.
func (g *grouper) add(key pointKey, item itemKey, parameter, formerName string) {
	p := g.index[key]
	if p == nil {
		p = &point{pointKey: key}
		g.index[key] = p
		g.points = append(g.points, p)
	}
	p.count++
	if item != p.last {
		p.last = item
		p.items++
		if p.items <= briefSubjects {
			p.subjects = append(p.subjects, pointSubject{itemKey: item})
		}
	}
	if p.items > briefSubjects {
		return
	}
	s := &p.subjects[p.items-1]
	switch {
	case parameter != "" && formerName != "":
		s.within = append(s.within, identifier(formerName)+"→"+identifier(parameter))
	case parameter != "":
		s.within = append(s.within, identifier(parameter))
	case formerName != "":
		s.within = append(s.within, "was "+identifier(formerName))
	}
}

func findingPoints(parts []*part) []*point {
	g := grouper{index: make(map[pointKey]*point)}
	for i, part := range parts {
		for _, f := range part.Findings {
			if f.Risk >= plan.High {
				key := pointKey{part: i, label: part.label, message: string(f.Rule), allowed: true}
				g.add(key, itemKey{f.Server, f.Kind, f.Name}, "", "")
			}
		}
	}
	return g.points
}

func highlightPoints(parts []*part, byServer bool) []*point {
	g := grouper{index: make(map[pointKey]*point)}
	for i, part := range parts {
		for _, h := range part.Highlights {
			key := pointKey{i, part.label, h.Kind, h.Message, h.Quote, h.Allowed, ""}
			if byServer {
				key.server = h.Server
			}
			g.add(key, itemKey{h.Server, h.Item, h.Name}, h.Parameter, h.RenamedFrom)
		}
	}
	return g.points
}

// choose keeps the order of the points. What is allowed gets its lines first, and among
// that the kinds take turns, so that many lines of one kind push out no other.
func choose(points []*point, room int) (shown, left []*point) {
	turns := make(map[*point]int, len(points))
	taken := make(map[pointKey]int)
	for _, p := range points {
		queue := pointKey{part: p.part, kind: p.kind, allowed: p.allowed}
		turns[p] = taken[queue]
		taken[queue]++
		if !p.allowed {
			turns[p] += len(points)
		}
	}
	byTurn := slices.SortedStableFunc(slices.Values(points), func(a, b *point) int { return turns[a] - turns[b] })
	chosen := byTurn[:min(len(byTurn), room)]
	for _, p := range points {
		if slices.Contains(chosen, p) {
			shown = append(shown, p)
		} else {
			left = append(left, p)
		}
	}
	return shown, left
}

func countLeft(left []*point) string {
	if left == nil {
		return ""
	}
	counts := make(map[plan.HighlightKind]int)
	total := 0
	for _, p := range left {
		counts[p.kind] += p.count
		total += p.count
	}
	var kinds []string
	for _, kind := range plan.HighlightKinds() {
		if counts[kind] > 0 {
			kinds = append(kinds, fmt.Sprintf("%d %s", counts[kind], kind))
		}
	}
	return fmt.Sprintf("The JSON plan has %s: %s.", words.Count(total, "more highlight"), strings.Join(kinds, ", "))
}

// tag is the word that a point's line starts with.
func (p *point) tag() string { return cmp.Or(string(p.kind), "!") }

// sentence returns the rest of the line. A format passes its own escape, and may decorate each subject's name.
func (p *point) sentence(escape func(string) string, decorate func(itemKey, string) string) string {
	var names []string
	for _, s := range p.subjects {
		names = append(names, decorate(s.itemKey, escape(p.name(s))))
	}
	line := strings.Join(names, ", ")
	if more := p.items - len(names); more > 0 {
		line += fmt.Sprintf(" and %d more", more)
	}
	if p.kind == "" {
		line = p.message + " in " + line
	} else {
		line = escape(hidden.Escape(prose.Clip(p.message, 3*shortValue))) + ": " + line
	}
	if p.quote != "" {
		line += escape(hidden.Escape(" " + strconv.Quote(p.quote)))
	}
	if !p.allowed {
		line += " (not allowed)"
	}
	if p.label != "" {
		line += " (" + p.label + ")"
	}
	return line
}

func (p *point) name(s pointSubject) string {
	const mostParameters = 4
	name := prose.Clip(s.name, shortValue)
	if p.kind == "" || s.kind != state.KindTool {
		return subject(s.server, s.kind, name)
	}
	name = s.server + "/" + identifier(name)
	if s.within != nil {
		name += "(" + list(slices.Compact(slices.Clone(s.within)), mostParameters) + ")"
	}
	return hidden.Escape(name)
}
