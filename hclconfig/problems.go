package hclconfig

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/mcpctl/mcpctl/internal/secret"
	"github.com/mcpctl/mcpctl/internal/text/suggest"
	"github.com/mcpctl/mcpctl/state"
)

// A problem is what makes two diagnostics the same. Each instance of a server repeats those of its block.
type problem struct {
	file   string
	offset int
	detail string
}

func problemOf(d *hcl.Diagnostic) problem {
	at := cmp.Or(d.Subject, new(hcl.Range))
	return problem{at.Filename, at.Start.Byte, d.Detail}
}

func newProblem(at hcl.Range, summary, detail string) *hcl.Diagnostic {
	d := &hcl.Diagnostic{Severity: hcl.DiagError, Summary: summary, Detail: detail}
	if at.Filename != "" {
		d.Subject = &at
	}
	return d
}

// report records the errors among diags, once each and without secrets.
func (l *loader) report(diags ...*hcl.Diagnostic) {
	for _, d := range diags {
		l.spend(problemSteps + textSteps(len(d.Detail)))
		if l.stopped {
			return
		}
		isEcho := d.Subject != nil && l.broken[d.Subject.Filename]
		key := problemOf(d)
		if d.Severity != hcl.DiagError || isEcho || l.reported[key] {
			continue
		}
		if len(l.diags) == maxProblems {
			l.stop(problemLimit, hcl.Range{})
			return
		}
		l.reported[key] = true
		if len(d.Detail) > maxScanned {
			d.Detail = "The details are too long to show."
		}
		d.Detail = secret.Mask("", l.references.display(d.Detail))
		// These lead to the values that were in scope.
		d.Expression = nil
		d.EvalContext = nil
		l.diags = append(l.diags, d)
	}
}

func (l *loader) errorAt(at hcl.Range, summary, detail string, args ...any) {
	l.report(newProblem(at, summary, fmt.Sprintf(detail, args...)))
}

// secretError is errorAt for a line that must not be shown.
func (l *loader) secretError(at hcl.Range, summary, detail string) {
	d := newProblem(at, summary, detail)
	d.Extra = withheld{}
	l.report(d)
}

// sentence starts an error's text with a capital.
func sentence(err error) string {
	text := err.Error()
	return strings.ToUpper(text[:1]) + text[1:]
}

// hint is [suggest.Hint] among names, of which there may be many for each of many problems.
func hint[V any](l *loader, given string, names map[string]V) string {
	length := min(len(given), 200) // no longer name is compared
	l.spend(float64(len(names)) * (1 + pairSteps(length)))
	if l.stopped {
		return ""
	}
	return suggest.Hint(given, maps.Keys(names))
}

// err returns the problems as an [*Error], or nil.
func (l *loader) err() error {
	if len(l.diags) == 0 {
		return nil
	}
	slices.SortStableFunc(l.diags, func(a, b *hcl.Diagnostic) int {
		x, y := problemOf(a), problemOf(b)
		return cmp.Or(cmp.Compare(x.file, y.file), cmp.Compare(x.offset, y.offset), cmp.Compare(x.detail, y.detail))
	})
	secretLines := make(map[state.Position]bool)
	for _, d := range l.diags {
		if d.Subject != nil && d.Extra == (withheld{}) {
			secretLines[position(*d.Subject)] = true
		}
	}
	for _, d := range l.diags {
		// A loader that stopped has not found every line that holds a secret.
		if l.stopped || d.Subject != nil && secretLines[position(*d.Subject)] {
			d.Extra = withheld{}
		}
	}
	return &Error{l.diags, l.sources}
}
