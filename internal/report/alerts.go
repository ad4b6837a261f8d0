package report

import (
	"net/url"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/version"
	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

// An Alert is a result that belongs to a line of a file, and to no plan.
type Alert struct {
	Rule    plan.Rule
	At      state.Position // from the repository's root
	Subject string         // tells it from the file's other alerts of that rule
	Message string
}

// Alerts returns a SARIF log. failures says what could not be checked.
func Alerts(rules []plan.Rule, alerts []Alert, failures []string) []byte {
	var w sarifWriter
	driver := &w.run.Tool.Driver
	driver.Name, driver.Version = "mcpctl", version.String()
	for _, rule := range rules {
		properties := sarifProperties{Severity: severity(rule.Risk), Risk: rule.Risk, Tags: []string{"security"}}
		driver.Rules = append(driver.Rules,
			sarifRule{ID: rule.ID, Description: sarifText{rule.Summary}, Properties: properties})
	}
	for _, alert := range alerts {
		w.run.Results = append(w.run.Results, alert.result())
	}
	w.run.Invocations[0].Successful = len(failures) == 0
	for _, failure := range failures {
		w.notify("error", failure)
	}
	return exact.Document(sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{w.run}})
}

func (a Alert) result() sarifResult {
	var location sarifLocation
	location.Physical.Artifact.URI = (&url.URL{Path: a.At.File}).String()
	location.Physical.Region.StartLine = a.At.Line
	// GitHub reads only the second, and without it takes the alerts of one rule and line for one.
	fingerprint := exact.HexDigest(exact.Marshal([]string{a.At.File, a.Subject, string(a.Rule.ID)}))
	return sarifResult{
		RuleID:       a.Rule.ID,
		Level:        [...]string{"note", "note", "warning", "error", "error"}[a.Rule.Risk],
		Message:      sarifText{inert(a.Message)},
		Locations:    [1]sarifLocation{location},
		Fingerprints: map[string]string{"mcpctl/v1": fingerprint, "primaryLocationLineHash": fingerprint},
		Properties:   sarifProperties{Severity: severity(a.Rule.Risk), Risk: a.Rule.Risk},
	}
}
