package allow

import (
	"bytes"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/mcpctl/mcpctl/internal/clients/importer"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
)

// Table has a line for each tool, with its suggested effects or else why it gets no block.
func Table(tools []Tool) []byte {
	var table, trimmed bytes.Buffer
	w := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	for _, t := range tools {
		fmt.Fprintf(w, "%s\t%s\t%s\n", hidden.Escape(t.Name), t.label(), hidden.Escape(importer.Summary(t.Definition, 60)))
	}
	_ = w.Flush() // it writes to memory
	for line := range strings.Lines(table.String()) {
		// Two cells together can make a runner's command.
		fmt.Fprintln(&trimmed, "  "+hidden.Escape(strings.TrimRight(line, " \n")))
	}
	return trimmed.Bytes()
}

// label returns in a word or two what a tool's block would declare, or else why it gets none.
func (t Tool) label() string {
	if t.Standing != Open {
		return "(" + string(t.Standing) + ")"
	}
	var labels []string
	if t.isReadOnly() {
		labels = []string{"read-only"}
	}
	for _, effect := range t.Hints.Effects() {
		labels = append(labels, string(effect))
	}
	return strings.Join(labels, ", ")
}
