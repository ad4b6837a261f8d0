package report

import (
	"fmt"
	"strings"

	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/internal/text/prose"
	"github.com/mcpctl/mcpctl/internal/text/words"
	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

// A failedCheck is one check block with all that fails it.
type failedCheck struct {
	name, place string
	complaints  []*complaint
	more        int // failures whose messages are not shown
}

// A complaint is one message, and what it is said of.
type complaint struct {
	message  string
	subjects []string
	more     int
}

// failedChecks gathers failures by their blocks, in the order in which each first comes up.
func failedChecks(failures []state.FailedCheck, verbose bool) (checks []*failedCheck) {
	const mostMessages, mostSubjects = 10, 20
	blocks := make(map[state.FailedCheck]*failedCheck)
	complaints := make(map[state.FailedCheck]*complaint)
	for _, f := range failures {
		key := blockOf(f)
		check := blocks[key]
		if check == nil {
			check = &failedCheck{name: Name(f.Check), place: placeOfCheck(f)}
			blocks[key] = check
			checks = append(checks, check)
		}
		key.Message = f.Message
		c := complaints[key]
		if c == nil && len(check.complaints) == mostMessages && !verbose {
			check.more++
			continue
		}
		if c == nil {
			c = &complaint{message: f.Message}
			complaints[key] = c
			check.complaints = append(check.complaints, c)
		}
		if len(c.subjects) < mostSubjects || verbose {
			c.subjects = append(c.subjects, subject(f.Server, f.Kind, prose.Clip(f.Name, shortValue)))
		} else {
			c.more++
		}
	}
	return checks
}

// blockOf returns what all the failures of one check block have in common.
func blockOf(f state.FailedCheck) state.FailedCheck {
	return state.FailedCheck{Check: f.Check, Origin: f.Origin, Source: f.Source}
}

func placeOfCheck(f state.FailedCheck) string {
	place := hidden.Escape(f.Source.String())
	if f.Origin == state.FromProject {
		return place
	}
	return fmt.Sprintf("%s, in the %s", place, Name(string(f.Origin)))
}

func (c *complaint) about() string {
	line := list(c.subjects, 0)
	if c.more > 0 {
		line += fmt.Sprintf(" and %d more", c.more)
	}
	return line
}

func (c *failedCheck) rest() string {
	return fmt.Sprintf("%d more fail it (--verbose shows all).", c.more)
}

// checksHeadline returns "" if no check fails.
func checksHeadline(p *plan.Plan) string {
	failing := make(map[state.FailedCheck]bool)
	for _, f := range p.Checks {
		failing[blockOf(f)] = true
	}
	if len(failing) == 0 {
		return ""
	}
	return words.Count(len(failing), "check") + " failed."
}

// alteredHeadline returns "" if the branch leaves the base's checks as they are.
func alteredHeadline(p *plan.Plan) string {
	const most = 5
	var names []string
	for _, check := range p.AlteredChecks {
		_, name, _ := strings.Cut(check, " ")
		names = append(names, Name(name))
	}
	if names == nil {
		return ""
	}
	return fmt.Sprintf("This branch removes or changes %s of the base: %s.",
		words.Count(len(names), "check"), list(names, most))
}

func (w *printer) failedCheck(c *failedCheck) {
	w.paragraph(w.paint(red, "  ! failed") + " check " + w.paint(bold, c.name) + "  (" + c.place + ")")
	for _, complaint := range c.complaints {
		w.wrap(indent, complaint.about())
		w.prose(gutter, complaint.message)
	}
	if c.more > 0 {
		w.line(indent, c.rest())
	}
}

func (w *page) failedCheck(c *failedCheck) {
	w.printf("<aside><h3>failed check %s</h3><p>%s</p>", c.name, c.place)
	for _, complaint := range c.complaints {
		w.printf(`<p>%s</p><div class="quoted">%s</div>`, complaint.about(), complaint.message)
	}
	if c.more > 0 {
		w.printf("<p>%s</p>", c.rest())
	}
	w.printf("</aside>\n")
}

// failedChecks makes each check a rule of its own, so that alerts can be told apart and dismissed by it.
func (w *sarifWriter) failedChecks(failures []state.FailedCheck) {
	const help = "The alert gives the check's own message, and where it is written. " +
		"Change the configuration so that it passes, or loosen the check in a change of its own."
	for _, f := range failures {
		summary := "The lock fails the check " + inert(Name(prose.Clip(f.Check, shortValue))) + "."
		rule := plan.Rule{ID: plan.RuleID("check/" + inert(f.Check)), Risk: plan.High, Summary: summary}
		w.describe(AlertRule{rule, help})
		alert := Alert{Rule: rule.ID, Risk: rule.Risk, Message: f.Message + " (" + placeOfCheck(f) + ")"}
		w.result(itemKey{f.Server, f.Kind, f.Name}, alert, string(f.Origin))
	}
}

// alteredCheck points at the lock, since a check that is removed has no line left.
func (w *sarifWriter) alteredCheck(check string) {
	const help = "The base's own check still runs on this branch, and stops running once the branch is merged. " +
		"Merge it only if whoever owns the check agrees."
	rule := plan.Rule{ID: "altered-check", Risk: plan.High, Summary: "A branch removes or changes a check of its base."}
	w.describe(AlertRule{rule, help})
	kind, name, _ := strings.Cut(check, " ")
	w.add(Alert{
		Rule: rule.ID, Risk: rule.Risk, At: w.startOfLock(), Identity: []string{string(rule.ID), check},
		Message: fmt.Sprintf("This branch removes or changes the check %q %q of the base.", kind, name),
	})
}
