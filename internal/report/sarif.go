package report

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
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
	var run sarifRun
	run.Tool.Driver.Name, run.Tool.Driver.Version = "mcpctl", version.String()
	summaries := make(map[plan.RuleID]string)
	for _, rule := range plan.Rules() {
		summaries[rule.ID] = rule.Summary
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules,
			sarifRule{rule.ID, sarifText{rule.Summary}, sarifProperties{Severity: severity(rule.Risk), Risk: rule.Risk, Tags: []string{"security"}}})
	}

	add := func(at itemKey, d plan.Detail, message string) {
		// The fingerprint has no line number and no value, so an alert survives an edit elsewhere.
		fingerprint := exact.Digest(exact.Marshal([]string{at.server, string(at.kind), at.name, string(d.Rule), d.Path}))
		run.Results = append(run.Results, sarifResult{
			RuleID:       d.Rule,
			Level:        [...]string{"note", "note", "warning", "error", "error"}[d.Risk],
			Message:      sarifText{inert(subject(at.server, at.kind, at.name) + ": " + message)},
			Locations:    [1]sarifLocation{opts.locate(at)},
			Fingerprints: map[string]string{"mcpctl/v1": strings.TrimPrefix(fingerprint, "sha256:")},
			Properties:   sarifProperties{Severity: severity(d.Risk), Risk: d.Risk, Breaking: d.Breaking},
		})
	}
	for _, h := range p.Held {
		add(itemKey{h.Server, state.KindLaunch, ""}, plan.Detail{Rule: plan.HeldRule, Risk: plan.High}, h.Message+" Its digest is "+h.Digest+".")
	}
	for _, f := range p.Findings {
		add(itemKey{f.Server, f.Kind, f.Name}, plan.Detail{Rule: f.Rule, Risk: f.Risk, Path: f.Message}, f.Message)
	}
	for _, c := range p.Changes {
		for _, d := range c.Details {
			message := summaries[d.Rule]
			if d.Path != "" {
				message += " At " + Name(d.Path) + "."
			}
			add(itemKey{c.Server, c.Kind, c.Name}, d, message)
		}
	}

	invocation := &run.Invocations[0]
	invocation.Successful = len(p.Errors) == 0
	for _, e := range p.Errors {
		invocation.Notifications = append(invocation.Notifications, sarifNotification{"error", sarifText{inert(e.Server + " could not be checked: " + e.Message)}})
	}
	for _, skipped := range p.Skipped {
		invocation.Notifications = append(invocation.Notifications, sarifNotification{"note", sarifText{inert("Skipped: " + skipped)}})
	}
	return exact.Document(sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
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
	l.Physical.Artifact.URI, l.Physical.Region.StartLine = (&url.URL{Path: position.File}).String(), position.Line
	return l
}

// inert escapes what SARIF takes for a link or a placeholder, and what viewers take for markup.
func inert(message string) string {
	var b strings.Builder
	message = hidden.Escape(message)
	for i, r := range message {
		if strings.ContainsRune("[]{}<>@`", r) || strings.HasPrefix(message[i:], "://") || r == '.' && strings.HasSuffix(message[:i], "www") {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
