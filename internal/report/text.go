package report

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/internal/text/words"
	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

// A printer writes lines. Whatever a server wrote goes behind a gutter, or in quotes.
type printer struct {
	bytes.Buffer
	Options
	marking bool // a word diff is being written
}

func text(p *plan.Plan, opts Options) []byte {
	w := &printer{Options: opts}
	approvals := approvalsOf(p)
	for _, a := range approvals {
		w.paragraph(w.paint(bold, a.headline()))
		w.pointers(a.Findings)
	}
	w.summary(p)
	w.unchecked(p)
	for _, a := range approvals {
		w.paragraph(w.paint(bold, a.heading))
		w.changes(a.Plan, false)
	}
	w.changes(p, true)
	w.notes(p)
	w.paragraph(w.paint(bold, verdict(p)))
	return w.Bytes()
}

// paragraph writes lines with a blank one between them and what came before.
func (w *printer) paragraph(lines ...string) {
	if w.Len() > 0 && len(lines) > 0 {
		w.WriteByte('\n')
	}
	for _, line := range lines {
		w.line(line)
	}
}

func (w *printer) line(parts ...string) {
	for _, part := range parts {
		w.WriteString(part)
	}
	w.WriteByte('\n')
}

// pointers names the findings that should be read first.
func (w *printer) pointers(findings []plan.Finding) {
	const most = 10
	var lines []string
	for _, f := range findings {
		if f.Risk >= plan.High {
			lines = append(lines, "  ! "+w.paint(red, string(f.Rule))+" in "+subject(f.Server, f.Kind, f.Name))
		}
	}
	lines = slices.Compact(lines)
	for _, line := range lines[:min(len(lines), most)] {
		w.line(line)
	}
}

func (w *printer) summary(p *plan.Plan) {
	const most = 10
	w.paragraph(totals(p)...)
	w.pointers(p.Findings)
	var versions []string
	for _, c := range p.Context {
		if line := context(c); line != "" {
			versions = append(versions, line)
		}
	}
	if len(versions) > most && !w.Verbose {
		versions = nil
	}
	for _, line := range versions {
		w.line(line)
	}
}

func context(c plan.Context) string {
	step := func(before, after string) string {
		const longest = 40
		before, after = before[:min(len(before), longest)], after[:min(len(after), longest)]
		if before == "" || before == after {
			return Name(after)
		}
		return Name(before) + " -> " + Name(after)
	}
	if c.ProtocolAfter == "" {
		return ""
	}
	return fmt.Sprintf("Server %s: version %s, protocol %s.", c.Server,
		step(c.VersionBefore, cmp.Or(c.VersionAfter, "unknown")), step(c.ProtocolBefore, c.ProtocolAfter))
}

func (w *printer) unchecked(p *plan.Plan) {
	for _, h := range p.Held {
		w.paragraph(w.paint(yellow, "  ! held") + " server " + Name(h.Server))
		w.prose("      ", h.Message)
		w.line("      After review, release it with: --trust ", Name(h.Server+"@"+h.Digest))
	}
	for _, e := range p.Errors {
		w.paragraph(w.paint(red, "  ! not checked") + " server " + Name(e.Server))
		if !w.Terse {
			w.prose("      | ", e.Message)
		}
	}
}

func (w *printer) changes(p *plan.Plan, headings bool) {
	l := arrange(p, w.Verbose)
	for i, e := range l.entries {
		section := e.change.Section()
		opens := i == 0 || section != l.entries[i-1].change.Section()
		if headings && opens {
			w.paragraph(w.paint(bold, heading(section)))
		}
		// Removals are one line each, and stand together.
		if w.Len() > 0 && (opens || !w.isBrief(e) || !w.isBrief(l.entries[i-1])) {
			w.WriteByte('\n')
		}
		w.entry(e)
	}
	if line := l.foldedLine(); line != "" {
		w.paragraph(line)
	}
}

func (l layout) foldedLine() string {
	if l.folded == 0 {
		return ""
	}
	line := words.Count(l.folded, "cosmetic detail") + " not shown (--verbose shows all)"
	if l.silent != nil {
		line += "; nothing else changed in " + list(l.silent, 20)
	}
	return line + "."
}

func (w *printer) isBrief(e *entry) bool {
	isItem := e.change.Kind != state.KindServer && e.change.Kind != state.KindInstructions
	return e.change.Action == plan.Delete && isItem && !w.Verbose
}

func (w *printer) entry(e *entry) {
	c := &e.change
	breaking := slices.ContainsFunc(c.Details, func(d plan.Detail) bool { return d.Breaking })
	w.line("  ", w.symbol(c.Action), " ", w.paint(bold, e.subject()), "  ", w.tags("", e.risk(), breaking))
	if e.shared != nil {
		w.prose("      ", "The same in: "+strings.Join(e.shared, ", "))
	}
	if c.RenamedFrom != "" {
		w.line("      Renamed from ", Name(c.RenamedFrom), ".")
	}
	if c.Policy != nil {
		w.prose("      ", "Policy: "+Policy(*c.Policy)+".")
	}
	if c.NeedsUpgrade {
		w.line(`      It has not been run. "mcpctl plan --upgrade" shows what it changes; "mcpctl apply --upgrade" locks it.`)
	}
	for _, f := range e.findings {
		w.line("      ", w.paint(red, "!"), " ", w.tags(f.Rule, f.Risk, false))
		w.prose(detailGutter, hidden.Escape(f.Message))
	}
	for _, d := range c.Details {
		if !w.isBrief(e) {
			w.detail(d, c.Action != plan.Update)
		}
		if d.Message != "" {
			w.prose("          ", hidden.Escape(d.Message))
		}
	}
}

const detailGutter = "          | "

func (w *printer) detail(d plan.Detail, whole bool) {
	before, _ := exact.Parse(d.Before)
	after, _ := exact.Parse(d.After)
	isText := d.Rule == "text-changed"
	gutter := "      | "
	if !whole {
		gutter = detailGutter
		head := "      " + w.symbol(actionOf(d)) + " " + cmp.Or(pointer(d.Path), "(the whole)") + "  " +
			w.tags(d.Rule, d.Risk, d.Breaking)
		values := brief(before, after)
		if values != "" && !isText && (w.Width == 0 || len(head)+len(values) < w.Width) {
			w.line(head, "  ", values)
			return
		}
		w.line(head)
	}
	switch {
	case before == nil || after == nil:
		w.outline(gutter, cmp.Or(after, before))
	case before.Kind() == '"' && after.Kind() == '"' && (isText || len(d.Before)+len(d.After) > shortValue):
		w.wordDiff(gutter, before.Text(), after.Text())
	case len(inline(before))+len(inline(after)) <= shortValue:
		w.wrap(gutter, inline(before)+" -> "+inline(after))
	default:
		w.outline(strings.Replace(gutter, "  |", w.paint(red, "-")+" |", 1), before)
		w.outline(strings.Replace(gutter, "  |", w.paint(green, "+")+" |", 1), after)
	}
}

func pointer(path string) string {
	if path == "" {
		return ""
	}
	return Name(path)
}

func actionOf(d plan.Detail) plan.Action {
	if d.Before == nil {
		return plan.Create
	} else if d.After == nil {
		return plan.Delete
	}
	return plan.Update
}

func (w *printer) notes(p *plan.Plan) {
	w.paragraph(standingLines(p.Standing)...)
	if len(p.Skipped) > 0 {
		w.paragraph("Skipped: " + hidden.Escape(strings.Join(p.Skipped, ", ")) + ".")
	}
}

func (w *printer) symbol(action plan.Action) string {
	switch action {
	case plan.Create:
		return w.paint(green, "+")
	case plan.Delete:
		return w.paint(red, "-")
	case plan.Update:
		return w.paint(yellow, "~")
	}
	return "!"
}

func (w *printer) tags(rule plan.RuleID, risk plan.Risk, breaking bool) string {
	tags := risk.String()
	if breaking {
		tags += ", breaking"
	}
	if risk >= plan.High {
		tags = w.paint(red, tags)
	}
	if rule != "" {
		tags = string(rule) + ": " + tags
	}
	return "[" + tags + "]"
}

// ANSI styles.
const (
	bold   = "\x1b[1m"
	red    = "\x1b[31m"
	green  = "\x1b[32m"
	yellow = "\x1b[33m"
	reset  = "\x1b[0m"
)

func (w *printer) paint(style, s string) string {
	if !w.Color {
		return s
	}
	return style + s + reset
}
