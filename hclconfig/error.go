package hclconfig

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/mcpctl/mcpctl/internal/secret"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/internal/text/prose"
)

// An Error holds the problems of a configuration, up to 100, in the order of its files and lines.
type Error struct {
	Diagnostics hcl.Diagnostics
	sources     map[string][]byte
}

// withheld marks a diagnostic whose line may hold a secret.
type withheld struct{}

// undeclared marks a diagnostic about a reference to something that is not declared.
type undeclared struct{}

// maxScanned is the length of the longest text that is searched for secrets, and so that can be shown.
const maxScanned = 16 << 10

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
			line = hidden.Escape(strings.ReplaceAll(line, "\t", "  "))
			fmt.Fprintf(&b, "%6d: %s\n", d.Subject.Start.Line, line)
		}
		b.WriteString("\n" + hidden.Lines("", d.Detail))
	}
	return b.String()
}

// Snippet returns the source line of a problem, without what looks like a secret.
// It returns "" where the problem is that the line may hold one, and for a line too long to search.
func (e *Error) Snippet(d *hcl.Diagnostic) string {
	if d.Subject == nil || d.Extra == (withheld{}) {
		return ""
	}
	lines := strings.SplitN(string(e.sources[d.Subject.Filename]), "\n", d.Subject.Start.Line+1)
	line := lines[max(min(d.Subject.Start.Line, len(lines))-1, 0)]
	if len(line) > maxScanned {
		return ""
	}
	const longest = 200
	return prose.Clip(secret.MaskSource(line), longest)
}
