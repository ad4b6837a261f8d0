package report

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/internal/text/prose"
	"github.com/mcpctl/mcpctl/internal/version"
	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name    string      `json:"name"`
				Version string      `json:"version"`
				Rules   []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		Invocations [1]struct {
			Successful    bool                `json:"executionSuccessful"`
			Notifications []sarifNotification `json:"toolExecutionNotifications,omitempty"`
		} `json:"invocations"`
		Results []sarifResult `json:"results"`
	}
	sarifRule struct {
		ID          plan.RuleID     `json:"id"`
		Description sarifText       `json:"shortDescription"`
		Properties  sarifProperties `json:"properties"`
	}
	sarifResult struct {
		RuleID       plan.RuleID       `json:"ruleId"`
		Level        string            `json:"level"`
		Message      sarifText         `json:"message"`
		Locations    [1]sarifLocation  `json:"locations"`
		Fingerprints map[string]string `json:"partialFingerprints"`
		Properties   sarifProperties   `json:"properties"`
	}
	sarifNotification struct {
		Level   string    `json:"level"`
		Message sarifText `json:"message"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine int `json:"startLine"`
			} `json:"region"`
		} `json:"physicalLocation"`
	}
	sarifProperties struct {
		Severity string    `json:"security-severity"`
		Risk     plan.Risk `json:"risk"`
		Breaking bool      `json:"breaking,omitzero"`
		Tags     []string  `json:"tags,omitempty"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
)

// severity falls in the band that GitHub gives the same name.
func severity(risk plan.Risk) string { return [...]string{"0.1", "3.0", "5.5", "8.0", "9.5"}[risk] }

func sarif(p *plan.Plan, opts Options) []byte {
	w := &sarifWriter{Options: opts, summaries: make(map[plan.RuleID]string)}
	w.describeRules()
	for _, a := range approvalsOf(p) {
		w.changes(a.Plan, a.heading)
	}
	for _, h := range p.Held {
		held := plan.Detail{Rule: plan.HeldRule, Risk: plan.High}
		w.result(itemKey{h.Server, state.KindLaunch, ""}, held, "", h.Message+" Its digest is "+h.Digest+".")
	}
	w.failedChecks(p.Checks)
	for _, u := range p.Unmanaged {
		w.unmanaged(u)
	}
	w.changes(p, "")

	w.run.Invocations[0].Successful = len(p.Errors) == 0
	for _, e := range p.Errors {
		w.notify("error", e.Server+" could not be checked: "+e.Message)
	}
	for _, line := range standingLines(p.Standing) {
		w.notify("warning", line)
	}
	for _, skipped := range p.Skipped {
		w.notify("note", "Skipped: "+skipped)
	}
	return exact.Document(sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{w.run}})
}

type sarifWriter struct {
	Options
	run       sarifRun
	summaries map[plan.RuleID]string
}

func (w *sarifWriter) describeRules() {
	driver := &w.run.Tool.Driver
	driver.Name = "mcpctl"
	driver.Version = version.String()
	for _, rule := range plan.Rules() {
		w.describe(rule.ID, rule.Risk, rule.Summary)
	}
}

// describe adds a rule, unless it is there.
func (w *sarifWriter) describe(id plan.RuleID, risk plan.Risk, summary string) {
	if _, known := w.summaries[id]; known {
		return
	}
	w.summaries[id] = summary
	driver := &w.run.Tool.Driver
	properties := sarifProperties{Severity: severity(risk), Risk: risk, Tags: []string{"security"}}
	driver.Rules = append(driver.Rules, sarifRule{id, sarifText{summary}, properties})
}

// changes adds the findings and the details of a plan. part is empty for the drift, and else names an [approval].
func (w *sarifWriter) changes(p *plan.Plan, part string) {
	for _, f := range p.Findings {
		finding := plan.Detail{Rule: f.Rule, Risk: f.Risk, Path: f.Message}
		w.result(itemKey{f.Server, f.Kind, f.Name}, finding, part, f.Message)
	}
	for _, c := range p.Changes {
		for _, d := range c.Details {
			message := strings.TrimSpace(w.summaries[d.Rule] + " " + d.Message)
			if d.Path != "" {
				message += " At " + Name(d.Path) + "."
			}
			w.result(itemKey{c.Server, c.Kind, c.Name}, d, part, message+termsOf(&c, d))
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

func (w *sarifWriter) result(at itemKey, d plan.Detail, part, message string) {
	// The fingerprint has no line number and no value, so an alert survives an edit elsewhere.
	identity := []string{at.server, string(at.kind), at.name, string(d.Rule), d.Path}
	message = subject(at.server, at.kind, at.name) + ": " + message
	if part != "" {
		identity = append(identity, part)
		message = part + ": " + message
	}
	fingerprint := exact.HexDigest(exact.Marshal(identity))
	w.run.Results = append(w.run.Results, sarifResult{
		RuleID:       d.Rule,
		Level:        [...]string{"note", "note", "warning", "error", "error"}[d.Risk],
		Message:      sarifText{inert(message)},
		Locations:    [1]sarifLocation{w.locate(at)},
		Fingerprints: map[string]string{"mcpctl/v1": fingerprint},
		Properties:   sarifProperties{Severity: severity(d.Risk), Risk: d.Risk, Breaking: d.Breaking},
	})
}

func (w *sarifWriter) notify(level, message string) {
	invocation := &w.run.Invocations[0]
	invocation.Notifications = append(invocation.Notifications, sarifNotification{level, sarifText{inert(message)}})
}

// locate prefers a tool's own allow block, then its server's, then the lock.
func (opts Options) locate(at itemKey) (l sarifLocation) {
	source := opts.Sources[at.server]
	var position state.Position
	switch at.kind {
	case state.KindTool:
		position = source.Allow[at.name]
	case state.KindLaunch, state.KindPins:
		position = source.Launch
	}
	position = cmp.Or(position, source.Server, state.Position{File: cmp.Or(opts.Lock, state.FileName), Line: 1})
	l.Physical.Artifact.URI = (&url.URL{Path: position.File}).String()
	l.Physical.Region.StartLine = position.Line
	return l
}

// inert escapes what SARIF takes for a link or a placeholder, and what viewers take for markup.
func inert(message string) string {
	var b strings.Builder
	message = hidden.Escape(message)
	for i, r := range message {
		makesLink := strings.HasPrefix(message[i:], "://") || r == '.' && strings.HasSuffix(message[:i], "www")
		if makesLink || strings.ContainsRune("[]{}<>@`", r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
