package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/text/words"
	"github.com/mcpctl/mcpctl/plan"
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
	if len(p.subjects) == 0 || p.subjects[len(p.subjects)-1].itemKey != item {
		p.subjects = append(p.subjects, pointSubject{itemKey: item})
	}
	s := &p.subjects[len(p.subjects)-1]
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

// choose gives what is allowed its lines first. Among that the kinds
// take turns, so that many lines of one kind push out no other.
func choose(points []*point, room int) (shown, left []*point) {
	return inTurns(points, room, func(p *point) (queue pointKey, wait int) {
		if !p.allowed {
			wait = len(points)
		}
		return pointKey{part: p.part, kind: p.kind, allowed: p.allowed}, wait
	})
}

// inTurns takes the first item of each queue, then the second, until there is no room. It keeps their order.
// An item may have to wait some turns more.
func inTurns[T any, Q comparable](items []T, room int, place func(T) (queue Q, wait int)) (taken, left []T) {
	lengths := make(map[Q]int)
	turns := make([]int, len(items))
	byTurn := make([]int, len(items))
	for i, item := range items {
		queue, wait := place(item)
		turns[i] = lengths[queue] + wait
		lengths[queue]++
		byTurn[i] = i
	}
	slices.SortStableFunc(byTurn, func(a, b int) int { return turns[a] - turns[b] })
	chosen := byTurn[:min(len(byTurn), room)]
	for i, item := range items {
		if slices.Contains(chosen, i) {
			taken = append(taken, item)
		} else {
			left = append(left, item)
		}
	}
	return taken, left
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
