package scan

import (
	"fmt"

	"github.com/mcpctl/mcpctl/internal/report"
	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

// SARIF returns a result for each server that is not gated, and for each secret.
// fromRoot gives a file's path from the repository's root.
func (r Result) SARIF(fromRoot func(path string) string) []byte {
	unmanaged := plan.Rule{ID: UnmanagedRule, Risk: plan.High, Summary: "A client has a server that is not declared."}
	direct := plan.Rule{ID: "direct-server", Risk: plan.Medium, Summary: "A client reaches a server around the gate."}
	literal := plan.Rule{ID: "literal-secret", Risk: plan.Critical, Summary: "A client's file holds a secret."}

	var alerts []report.Alert
	for _, s := range r.Servers {
		at := state.Position{File: fromRoot(s.File), Line: s.Line}
		subject := s.Project + "/" + s.Name
		if rule, fails := map[Status]plan.Rule{Unmanaged: unmanaged, Direct: direct}[s.Status]; fails {
			alerts = append(alerts, report.Alert{Rule: rule, At: at, Subject: subject, Message: s.Message()})
		}
		for _, place := range s.Secrets {
			message := fmt.Sprintf("%q in %s has a literal secret in %s.", s.Name, s.File, place)
			alerts = append(alerts, report.Alert{Rule: literal, At: at, Subject: subject + "/" + place, Message: message})
		}
	}
	var failures []string
	for _, f := range r.Errors {
		failures = append(failures, f.File+" could not be scanned: "+f.Message)
	}
	return report.Alerts([]plan.Rule{unmanaged, direct, literal}, alerts, failures)
}
