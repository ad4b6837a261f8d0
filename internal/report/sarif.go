package report

import (
	"cmp"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/text/prose"
	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

// A sarifWriter turns a plan into alerts.
type sarifWriter struct {
	Options
	alertLog
	heading string // of the [approval] whose alerts are being added, if any
}

func sarif(p *plan.Plan, opts Options) *alertLog {
	w := &sarifWriter{Options: opts}
	for _, rule := range plan.Rules() {
		w.describe(AlertRule{rule, helpFor(rule)})
	}
	for _, a := range approvalsOf(p) {
		w.heading = a.heading
		w.changes(a.Plan)
	}
	w.heading = ""
	for _, h := range p.Held {
		message := h.Message + " Its digest is " + h.Digest + "."
		w.result(itemKey{h.Server, state.KindLaunch, ""}, Alert{Rule: plan.HeldRule, Risk: plan.High, Message: message}, "")
	}
	w.failedChecks(p.Checks)
	for _, check := range p.AlteredChecks {
		w.alteredCheck(check)
	}
	for _, u := range p.Unmanaged {
		w.unmanaged(u)
	}
	w.changes(p)

	for _, e := range p.Errors {
		w.fail(e.Server + " could not be checked: " + e.Message)
	}
	for _, line := range standingLines(p.Standing) {
		w.notify("warning", line)
	}
	for _, skipped := range p.Skipped {
		w.notify("note", "Skipped: "+skipped)
	}
	return &w.alertLog
}

func helpFor(rule plan.Rule) string {
	switch {
	case rule.ID == plan.HeldRule:
		return "Review what the branch changes in the server's launch, its pins and the files that it may run. " +
			`Then release it with "mcpctl plan --trust ADDR@DIGEST", or in the way that the pipeline's report gives.`
	case rule.ID == plan.UnknownParameter:
		return "Correct the key in arguments. Until then the gate refuses the tool, and it cannot be applied."
	case rule.Finding && rule.Risk == plan.Critical:
		return `Run "mcpctl plan" to see the finding in its place, and remove its cause. ` +
			`If it is harmless, approve it with "mcpctl apply --accept ` + string(rule.ID) + `".`
	case rule.Finding:
		return `Run "mcpctl plan" to see the finding in its place. ` +
			"Correct the configuration, or stop allowing the tool if the server is at fault."
	}
	return `Run "mcpctl plan" to read the change in full. If it is wanted, run "mcpctl apply" and commit the lock. ` +
		"If it is not, undo it, or go back to the version of the server that was approved."
}

// changes adds the findings and the details of a plan.
func (w *sarifWriter) changes(p *plan.Plan) {
	for _, f := range p.Findings {
		w.result(itemKey{f.Server, f.Kind, f.Name}, Alert{Rule: f.Rule, Risk: f.Risk, Message: f.Message}, f.Message)
	}
	for _, c := range p.Changes {
		for _, d := range c.Details {
			message := strings.TrimSpace(w.rules[d.Rule].Summary + " " + d.Message)
			if d.Path != "" {
				message += " At " + Name(d.Path) + "."
			}
			alert := Alert{Rule: d.Rule, Risk: d.Risk, Breaking: d.Breaking, Message: message + termsOf(&c, d)}
			w.result(keyOf(&c), alert, d.Path)
		}
	}
}

// termsOf returns what a detail has of the user's own terms, which an alert should state: no line of it shows them.
func termsOf(c *plan.Change, d plan.Detail) string {
	const longest = 400
	owner := exact.Lookup(exact.Lookup(d.After, "options"), "owner")
	switch {
	case c.Policy != nil && d.Path == "":
		return " Policy: " + prose.Clip(Policy(*c.Policy), longest) + "."
	case c.Kind == state.KindRules && d.After != nil:
		return " Now: " + prose.Clip(string(exact.Compact(d.After)), longest) + "."
	case c.Kind == state.KindServer && owner != nil:
		return " Owner: " + prose.Clip(string(owner), longest) + "."
	}
	return ""
}

// result adds an alert about an item. distinction tells it from the item's other alerts of that rule.
func (w *sarifWriter) result(item itemKey, a Alert, distinction string) {
	a.At = w.locate(item)
	a.Identity = []string{item.server, string(item.kind), item.name, string(a.Rule), distinction}
	a.Message = subject(item.server, item.kind, item.name) + ": " + a.Message
	if w.heading != "" {
		a.Identity = append(a.Identity, w.heading)
		a.Message = w.heading + ": " + a.Message
	}
	w.add(a)
}

// locate prefers a tool's own allow block, then its server's, then the lock.
func (opts Options) locate(at itemKey) state.Position {
	source := opts.Sources[at.server]
	var position state.Position
	switch at.kind {
	case state.KindTool:
		position = source.Allow[at.name]
	case state.KindLaunch, state.KindPins:
		position = source.Launch
	}
	return cmp.Or(position, source.Server, opts.startOfLock())
}

func (opts Options) startOfLock() state.Position {
	return state.Position{File: cmp.Or(opts.Lock, state.FileName), Line: 1}
}
