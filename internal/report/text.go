package report

import (
	"fmt"
	"strings"

	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/plan"
)

const (
	indent       = "      "
	gutter       = indent + "| "
	detailGutter = "    " + gutter
)

func text(p *plan.Plan, opts Options) []byte {
	w := &printer{Options: opts}
	l := newLayout(p, opts)
	for _, a := range approvalsOf(p) {
		w.paragraph(w.paint(bold, a.headline()))
	}
	if l.brief.points != nil {
		w.paragraph(w.paint(bold, briefHeading))
		w.points(l.brief.points)
	}
	w.paragraph(l.numbers()...)
	for _, h := range p.Held {
		w.held(h)
	}
	for _, e := range p.Errors {
		w.failure(e)
	}
	for _, c := range failedChecks(p.Checks, opts.Verbose) {
		w.failedCheck(c)
	}
	for _, u := range addedUnmanaged(p) {
		w.unmanaged(u)
	}

	heading := ""
	for _, part := range l.parts {
		standsAlone := true
		for _, e := range part.entries {
			if part.headingOf(e) != heading {
				heading = part.headingOf(e)
				w.paragraph(w.paint(bold, heading))
				standsAlone = true
			}
			k := l.card(e)
			// Cards of one line stand together.
			if standsAlone || !k.isBare() {
				w.WriteByte('\n')
			}
			standsAlone = !k.isBare()
			w.card(k)
		}
	}
	w.paragraph(l.notes(0)...)
	w.paragraph(w.paint(bold, verdict(p)))
	return w.Bytes()
}

func (w *printer) points(points []*point) {
	const tagWidth = len(plan.Destroys) + 2
	for _, p := range points {
		sentence := p.sentence(func(s string) string { return s }, func(_ itemKey, name string) string { return name })
		tag := w.paint(red, p.tag()) + " "
		if p.kind != "" {
			tag = w.paint(yellow, fmt.Sprintf("%-*s", tagWidth, p.tag()))
		}
		w.hang("  "+tag, strings.Repeat(" ", 2+tagWidth), sentence)
	}
}

func (w *printer) held(h plan.Held) {
	w.paragraph(w.paint(yellow, "  ! held") + " server " + Name(h.Server))
	w.prose(indent, h.Message)
	w.line(indent, release(h))
}

func (w *printer) failure(e plan.Failure) {
	w.paragraph(w.paint(red, "  ! not checked") + " server " + Name(e.Server))
	if !w.Terse {
		w.prose(gutter, e.Message)
	}
}

func (w *printer) card(k card) {
	head := w.paint(bold, k.subject()) + "  " + w.tags("", k.risk(), k.breaks())
	w.hang("  "+w.symbol(k.change.Action)+" ", "    ", strings.TrimRight(head+"  "+k.gist, " "))
	for _, remark := range k.remarks {
		w.wrap(indent, hidden.Escape(remark))
	}
	for _, f := range k.findings {
		w.line(indent, w.paint(red, "!"), " ", w.tags(f.Rule, f.Risk, false))
		if f.Message != "" {
			w.wrap(detailGutter, hidden.Escape(f.Message))
		}
	}
	w.passages(gutter, k.body)
	for i, r := range k.rows {
		w.row(r, i > 0 && !w.Verbose && r.rowKey == k.rows[i-1].rowKey)
	}
}

// row leaves out the tags of a row that continues a run.
func (w *printer) row(r *row, continues bool) {
	head := r.place()
	if !continues {
		head += "  " + w.tags(r.rule, r.risk, r.breaking)
	}
	values := hidden.Escape(r.values)
	sharesLine := values != "" && (w.Width == 0 || len(detailGutter)+len(head)+len(values) < w.Width)
	if sharesLine {
		head += "  " + values
	}
	w.hang(indent+w.symbol(r.action)+" ", indent+"  ", head)
	if values != "" && !sharesLine {
		w.wrap(detailGutter, values)
	}
	nowGutter := detailGutter
	if r.old != nil {
		w.passages(indent+"  "+w.symbol(plan.Delete)+" | ", r.old)
		nowGutter = indent + "  " + w.symbol(plan.Create) + " | "
	}
	w.passages(nowGutter, r.now)
	if r.message != "" {
		w.wrap(indent+"    ", hidden.Escape(r.message))
	}
}

func (w *printer) symbol(action plan.Action) string {
	style, known := map[plan.Action]string{plan.Create: green, plan.Delete: red, plan.Update: yellow}[action]
	if !known {
		return symbolOf(action)
	}
	return w.paint(style, symbolOf(action))
}

func (w *printer) tags(rule plan.RuleID, risk plan.Risk, breaking bool) string {
	tags := rank(risk, breaking)
	if risk >= plan.High {
		tags = w.paint(red, tags)
	}
	if rule != "" {
		tags = string(rule) + ": " + tags
	}
	return "[" + tags + "]"
}
