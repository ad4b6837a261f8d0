// Package report renders a plan, a format to a file. Server text is escaped
// here, on the way out: it cannot hide, act on a terminal, or pass for our own.
package report

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

// A Format is a way to render a plan.
type Format string

// The formats.
const (
	Text     Format = "text"
	JSON     Format = "json"
	Markdown Format = "markdown"
	SARIF    Format = "sarif"
	HTML     Format = "html"
)

// Formats returns every format.
func Formats() []Format { return []Format{Text, JSON, Markdown, SARIF, HTML} }

// Options adjust a report. Each format takes those that apply to it.
type Options struct {
	Color   bool
	Verbose bool // show cosmetic details, and fold nothing
	Summary bool // show the brief, and one line for each change or with Verbose for each detail
	Width   int  // at which server text is wrapped; 0 is never
	// Terse names a server that could not be checked without saying why, for a caller that does.
	Terse bool

	// Sources tell where servers are declared, and Lock where to point for the
	// others. Their paths start at the repository's root.
	Sources map[string]state.Source
	Lock    string
}

// Render returns a plan in a format.
func Render(p *plan.Plan, format Format, opts Options) []byte {
	switch format {
	case JSON:
		return exact.Document(p)
	case Markdown:
		return markdown(p, opts)
	case HTML:
		return htmlPage(p, opts)
	case SARIF:
		return sarif(p, opts).bytes()
	}
	return text(p, opts)
}

// Write is [Render] to a writer. SARIF, by far the longest format, is never in memory whole.
func Write(w io.Writer, p *plan.Plan, format Format, opts Options) error {
	if format == SARIF {
		return sarif(p, opts).write(w)
	}
	_, err := w.Write(Render(p, format, opts))
	return err
}

// Name returns a server's word as it is if it is plain, and else in quotes.
func Name(word string) string {
	isUnusual := func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`"\[]`, r) }
	if word != "" && !strings.ContainsFunc(word, isUnusual) && !strings.Contains(word, "::") {
		return word
	}
	return hidden.Escape(strconv.Quote(word))
}

// subject names an item: "tool git/git_log", "launch git".
func subject(server string, kind state.Kind, name string) string {
	label := strings.ReplaceAll(string(kind), "_", " ")
	switch kind {
	case state.KindTool, state.KindPrompt, state.KindResource, state.KindResourceTemplate:
		return fmt.Sprintf("%s %s/%s", label, server, Name(name))
	}
	return label + " " + server
}

// standingLines repeats the findings that no change brings.
func standingLines(findings []plan.Finding) (lines []string) {
	const most = 20
	for _, f := range findings[:min(len(findings), most)] {
		lead := "Still so in " + subject(f.Server, f.Kind, f.Name)
		if f.Rule == "expiring" {
			lead = "Warning: server " + f.Server // it comes with time, and may never have been said before
		}
		lines = append(lines, lead+": "+hidden.Escape(f.Message))
	}
	if len(findings) > most {
		lines = append(lines, fmt.Sprintf("%d more of the kind are in the JSON plan.", len(findings)-most))
	}
	return lines
}

// release says how to let a held server run.
func release(h plan.Held) string {
	return "After review, release it with: --trust " + Name(h.Server+"@"+h.Digest)
}

// symbolOf returns the mark of an action. An entry that has only findings has no action.
func symbolOf(action plan.Action) string {
	switch action {
	case plan.Create:
		return "+"
	case plan.Delete:
		return "-"
	case plan.Update:
		return "~"
	}
	return "!"
}

func rank(risk plan.Risk, breaking bool) string {
	if breaking {
		return risk.String() + ", breaking"
	}
	return risk.String()
}

// list joins words, cutting the list after most of them.
func list(words []string, most int) string {
	if most > 0 && len(words) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(words[:most], ", "), len(words)-most)
	}
	return strings.Join(words, ", ")
}
