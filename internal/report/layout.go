package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/internal/text/prose"
	"github.com/mcpctl/mcpctl/internal/text/words"
	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

// A layout is a plan arranged for reading. Text, Markdown and HTML are all written from it.
type layout struct {
	*plan.Plan
	*composer
	parts []*part // the last is the plan itself
	brief brief
}

// A part is one plan within a report, with its entries.
type part struct {
	approval
	arrangement
	allowed string // the heading of what is allowed
}

func newLayout(p *plan.Plan, opts Options) *layout {
	l := &layout{Plan: p, composer: newComposer(opts.Verbose)}
	for _, a := range append(approvalsOf(p), approval{Plan: p}) {
		l.parts = append(l.parts, &part{a, arrange(a.Plan, opts), allowedHeading(a.Plan)})
	}
	l.brief = newBrief(l.parts)
	return l
}

func allowedHeading(p *plan.Plan) string {
	isContent := func(c plan.Change) bool { return c.Section() == plan.AllowedTools && c.Kind != state.KindTool }
	if slices.ContainsFunc(p.Changes, isContent) {
		return "Allowed tools, prompts and resources"
	}
	return "Allowed tools"
}

// headingOf returns the heading that an entry of this part stands under.
func (p *part) headingOf(e *entry) string {
	sections := [...]string{"Launches and rules", p.allowed, "The rest of the catalog"}
	return cmp.Or(p.heading, sections[e.change.Section()])
}

// numbers says what there is besides the brief.
func (l *layout) numbers() []string {
	const mostVersions = 10
	var lines, versions []string
	if l.brief.rest != "" {
		lines = append(lines, l.brief.rest)
	}
	for _, c := range l.Context {
		if line := versionLine(c); line != "" {
			versions = append(versions, "Server "+c.Server+": "+line)
		}
	}
	if len(versions) > mostVersions && !l.verbose {
		versions = nil
	}
	return slices.Concat(lines, totals(l.Plan), versions)
}

// versionLine returns what a server says of its version, or "" if it was not asked.
func versionLine(c plan.Context) string {
	step := func(before, after string) string {
		const longest = 40
		before, after = prose.Clip(before, longest), prose.Clip(after, longest)
		if before == "" || before == after {
			return Name(after)
		}
		return Name(before) + " -> " + Name(after)
	}
	if c.ProtocolAfter == "" {
		return ""
	}
	return fmt.Sprintf("version %s, protocol %s.",
		step(c.VersionBefore, cmp.Or(c.VersionAfter, "unknown")), step(c.ProtocolBefore, c.ProtocolAfter))
}

// notes returns the lines that end a report, once its cards have been composed.
// With mostSkipped above 0, it names no more than that of what was skipped.
func (l *layout) notes(mostSkipped int) (lines []string) {
	for _, p := range l.parts {
		if p.cosmetic == 0 {
			continue
		}
		line := words.Count(p.cosmetic, "cosmetic detail") + " not shown (--verbose shows all)"
		if p.silent != nil {
			line += "; nothing else changed in " + list(p.silent, 20)
		}
		lines = append(lines, line+".")
	}
	if l.folded {
		lines = append(lines, "Repeats, old wording and bounds are folded (--verbose shows all).")
	}
	lines = slices.Concat(lines, standingLines(l.Standing), unmanagedLines(l.Plan))
	if len(l.Skipped) > 0 {
		lines = append(lines, "Skipped: "+hidden.Escape(list(l.Skipped, mostSkipped))+".")
	}
	return lines
}

// totals counts changes and findings by risk, and the servers that were not checked.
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
