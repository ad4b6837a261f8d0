package hclconfig

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/mcpctl/mcpctl/internal/secret"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
)

// An Error holds every problem of a configuration, in the order of its files and lines.
type Error struct {
	Diagnostics hcl.Diagnostics
	sources     map[string][]byte
}

// withheld marks a diagnostic whose line may hold a secret.
type withheld struct{}

// Error gives each problem its summary, place, source line and fix.
func (e *Error) Error() string {
	var b strings.Builder
	for i, d := range e.Diagnostics {
		if i > 0 {
			b.WriteString("\n\nError: ")
		}
		b.WriteString(hidden.Escape(d.Summary) + "\n")
		if d.Subject != nil {
			fmt.Fprintf(&b, "\n  on %s:\n", hidden.Escape(position(*d.Subject).String()))
		}
		if line := e.Snippet(d); line != "" {
			fmt.Fprintf(&b, "%6d: %s\n", d.Subject.Start.Line, hidden.Escape(strings.ReplaceAll(line, "\t", "  ")))
		}
		b.WriteString("\n" + hidden.Lines("", d.Detail))
	}
	return b.String()
}

// Snippet returns the source line of a problem, without what looks like a secret.
// It returns "" where the problem is that the line may hold one.
func (e *Error) Snippet(d *hcl.Diagnostic) string {
	if d.Subject == nil || d.Extra == (withheld{}) {
		return ""
	}
	lines := strings.SplitN(string(e.sources[d.Subject.Filename]), "\n", d.Subject.Start.Line+1)
	line := lines[max(min(d.Subject.Start.Line, len(lines))-1, 0)]
	line = secret.MaskSource(line)
	const longest = 200
	if len(line) > longest {
		return strings.ToValidUTF8(line[:longest], "") + "…"
	}
	return line
}

func (l *loader) report(diags ...*hcl.Diagnostic) {
	for _, d := range diags {
		if d.Severity == hcl.DiagError && (d.Subject == nil || !l.broken[d.Subject.Filename]) {
			d.Detail, d.Expression, d.EvalContext = secret.Mask("", l.references.display(d.Detail)), nil, nil
			l.diags = append(l.diags, d)
		}
	}
}

func (l *loader) errorf(at hcl.Range, summary, detail string, args ...any) {
	d := &hcl.Diagnostic{Severity: hcl.DiagError, Summary: summary, Detail: fmt.Sprintf(detail, args...)}
	if at.Filename != "" {
		d.Subject = &at
	}
	l.report(d)
}

// secretError is errorf for a line that must not be shown.
func (l *loader) secretError(at hcl.Range, summary, detail string) {
	l.report(&hcl.Diagnostic{Severity: hcl.DiagError, Summary: summary, Detail: detail, Subject: &at, Extra: withheld{}})
}

func (l *loader) err() error {
	if len(l.diags) == 0 {
		return nil
	}
	order := func(a, b *hcl.Diagnostic) int {
		x, y := cmp.Or(a.Subject, new(hcl.Range)), cmp.Or(b.Subject, new(hcl.Range))
		return cmp.Or(cmp.Compare(x.Filename, y.Filename), cmp.Compare(x.Start.Byte, y.Start.Byte), cmp.Compare(a.Detail, b.Detail))
	}
	slices.SortStableFunc(l.diags, order)
	// Each instance of a server repeats the problems of its block.
	diags := slices.CompactFunc(l.diags, func(a, b *hcl.Diagnostic) bool { return order(a, b) == 0 })
	for _, d := range diags {
		if d.Subject != nil && slices.ContainsFunc(diags, func(other *hcl.Diagnostic) bool {
			return other.Extra == (withheld{}) && position(*other.Subject) == position(*d.Subject)
		}) {
			d.Extra = withheld{}
		}
	}
	return &Error{diags, l.sources}
}
