package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/text/words"
	"github.com/mcpctl/mcpctl/plan"
)

// verdict is the last line of a report, and the first of a comment.
// It says "No changes." only if every server was checked, the lock approves nothing new, and there is no alarm.
func verdict(p *plan.Plan) string {
	line := fmt.Sprintf("Plan: %d to add, %d to change, %d to destroy.",
		p.Count(plan.Create), p.Count(plan.Update), p.Count(plan.Delete))
	quiet := len(p.Changes)+len(p.Held)+len(p.Errors) == 0
	approvals, alarms := approvalsOf(p), alarmsOf(p)
	switch {
	case quiet && approvals == nil && alarms == nil:
		return "No changes."
	case quiet:
		line = "The servers match the lock."
	}
	for _, a := range slices.Backward(approvals) {
		line = a.headline() + " " + line
	}
	return strings.Join(append(alarms, line), " ")
}

// alarmsOf returns a sentence on each fault that no change to a server shows.
func alarmsOf(p *plan.Plan) (alarms []string) {
	for _, alarm := range []string{checksHeadline(p), alteredHeadline(p), unmanagedHeadline(p)} {
		if alarm != "" {
			alarms = append(alarms, alarm)
		}
	}
	return alarms
}

// An approval is what the lock already approves beyond a lock that is trusted. It leads a report.
type approval struct {
	*plan.Plan
	label   string // on its lines of the brief
	heading string
	claim   string // with a place for the number of changes
}

func approvalsOf(p *plan.Plan) (approvals []approval) {
	if p.Approved != nil {
		approvals = append(approvals, approval{
			p.Approved, "approved", "Approved in this lock, beyond the base", "This branch approves %s beyond the base",
		})
	}
	if p.Unconfirmed != nil {
		approvals = append(approvals, approval{
			p.Unconfirmed, "unconfirmed", "In the lock, and not yet confirmed by you",
			"The lock has %s that you have not confirmed",
		})
	}
	return approvals
}

func (a approval) headline() string {
	line := fmt.Sprintf(a.claim, words.Count(len(a.Changes), "change"))
	line += " (" + byRisk(a.Changes, riskOfChange) + ")"
	if len(a.Findings) > 0 {
		line += ", with " + words.Count(len(a.Findings), "finding")
		line += " (" + byRisk(a.Findings, riskOfFinding) + ")"
	}
	return line + "."
}
