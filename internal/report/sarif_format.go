package report

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

// The members of SARIF 2.1.0 that are written. They include all that GitHub's code scanning requires.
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
		Summary     sarifText       `json:"shortDescription"`
		Description sarifText       `json:"fullDescription"`
		Help        sarifText       `json:"help"`
		Properties  sarifProperties `json:"properties"`
	}
	sarifResult struct {
		RuleID       plan.RuleID       `json:"ruleId"`
		Level        string            `json:"level"`
		Message      sarifText         `json:"message"`
		Locations    [1]sarifLocation  `json:"locations"`
		Fingerprints sarifFingerprints `json:"partialFingerprints"`
		Properties   sarifProperties   `json:"properties"`
	}
	sarifFingerprints struct {
		Identity string `json:"mcpctl/v1"`
		LineHash string `json:"primaryLocationLineHash"`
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
			Region sarifRegion `json:"region"`
		} `json:"physicalLocation"`
	}
	sarifRegion struct {
		StartLine   int `json:"startLine"`
		StartColumn int `json:"startColumn"`
		EndLine     int `json:"endLine"`
		EndColumn   int `json:"endColumn"`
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

func sarifLevel(risk plan.Risk) string {
	return [...]string{"note", "note", "warning", "error", "error"}[risk]
}

// startOfLine is a location with no width, since columns are required and not known.
func startOfLine(at state.Position) (l sarifLocation) {
	line := max(at.Line, 1)
	l.Physical.Artifact.URI = (&url.URL{Path: at.File}).String()
	l.Physical.Region = sarifRegion{StartLine: line, StartColumn: 1, EndLine: line, EndColumn: 1}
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
