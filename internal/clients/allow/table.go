package allow

import (
	"strings"

	"github.com/mcpctl/mcpctl/internal/clients/importer"
	"github.com/mcpctl/mcpctl/internal/text/columns"
)

// Table has a line for each tool, with its suggested effects or else why it gets no block.
func Table(tools []Tool) []byte {
	var rows [][]string
	for _, t := range tools {
		rows = append(rows, []string{t.Name, t.label(), importer.Summary(t.Definition, 60)})
	}
	return columns.Format("  ", rows)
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
