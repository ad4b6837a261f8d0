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
	unmanaged := report.AlertRule{
		Rule: plan.Rule{ID: plan.UnmanagedRule, Risk: plan.High, Summary: "A client has a server that is not declared."},
		Help: `Declare it with "mcpctl import FILE", or remove it.`,
	}
	direct := report.AlertRule{
		Rule: plan.Rule{ID: "direct-server", Risk: plan.Medium, Summary: "A client reaches a server around the gate."},
		Help: `Run "mcpctl connect" to point the client at the gateway, which offers only what the lock approves.`,
	}
	literal := report.AlertRule{
		Rule: plan.Rule{ID: "literal-secret", Risk: plan.Critical, Summary: "A client's file holds a secret."},
		Help: "Revoke the secret, since whoever could read the file has it. Keep the new one out of the file.",
	}

	var alerts []report.Alert
	for _, s := range r.Servers {
		at := state.Position{File: fromRoot(s.File), Line: s.Line}
		add := func(rule report.AlertRule, subject, message string) {
			identity := []string{at.File, subject, string(rule.ID)}
			alerts = append(alerts, report.Alert{Rule: rule.ID, Risk: rule.Risk, At: at, Identity: identity, Message: message})
		}
		subject := s.Project + "/" + s.Name
		switch s.Status {
		case Unmanaged:
			add(unmanaged, subject, s.Message())
		case Direct:
			add(direct, subject, s.Message())
		}
		for _, place := range s.Secrets {
			add(literal, subject+"/"+place, fmt.Sprintf("%q in %s has a literal secret in %s.", s.Name, s.File, place))
		}
	}
	var failures []string
	for _, f := range r.Errors {
		failures = append(failures, f.File+" could not be scanned: "+f.Message)
	}
	return report.Alerts([]report.AlertRule{unmanaged, direct, literal}, alerts, failures)
}
