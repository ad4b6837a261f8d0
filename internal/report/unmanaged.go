package report

import (
	"cmp"
	"fmt"

	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/internal/text/words"
	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

const declareAdvice = `Declare it with "mcpctl import FILE", or remove it.`

func adviceOn(u plan.Unmanaged) string { return cmp.Or(hidden.Escape(u.Advice), declareAdvice) }

// addedUnmanaged returns the servers that a branch puts in clients' files without declaring them.
func addedUnmanaged(p *plan.Plan) (added []plan.Unmanaged) {
	for _, u := range p.Unmanaged {
		if u.Added {
			added = append(added, u)
		}
	}
	return added
}

// unmanagedHeadline returns "" if the branch adds none.
func unmanagedHeadline(p *plan.Plan) string {
	added := addedUnmanaged(p)
	if added == nil {
		return ""
	}
	return "This branch adds " + words.Count(len(added), "server") + " outside the gate."
}

// unmanagedLines warns of those that were there before.
func unmanagedLines(p *plan.Plan) (lines []string) {
	const most = 20
	count := 0
	for _, u := range p.Unmanaged {
		if u.Added {
			continue
		}
		count++
		if count <= most {
			lines = append(lines, "Outside the gate: "+hidden.Escape(u.Message))
		}
	}
	if count > most {
		lines = append(lines, fmt.Sprintf(`"mcpctl scan" lists %d more.`, count-most))
	}
	return lines
}

func (w *printer) unmanaged(u plan.Unmanaged) {
	w.paragraph(w.paint(red, "  ! unmanaged") + " server in " + Name(u.File))
	w.prose(gutter, u.Message)
	w.line(indent, adviceOn(u))
}

func (w *page) unmanaged(u plan.Unmanaged) {
	w.printf(`<aside><h3>unmanaged server in %s</h3><div class="quoted">%s</div><p>%s</p></aside>`+"\n",
		Name(u.File), u.Message, adviceOn(u))
}

func (w *sarifWriter) unmanaged(u plan.Unmanaged) {
	if !u.Added {
		w.notify("warning", "Outside the gate: "+u.Message)
		return
	}
	rule := plan.Rule{
		ID: plan.UnmanagedRule, Risk: plan.High, Summary: "A client's file has a server that is not declared.",
	}
	w.describe(AlertRule{rule, declareAdvice})
	w.add(Alert{
		Rule: rule.ID, Risk: rule.Risk, At: state.Position{File: u.File, Line: u.Line},
		Identity: []string{string(rule.ID), u.File, u.Name}, Message: u.Message + " " + adviceOn(u),
	})
}
