// Package columns aligns rows of text that others have written.
package columns

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/mcpctl/mcpctl/internal/text/hidden"
)

// Format returns one line for each row, after indent, with two spaces between the columns. It escapes every cell.
func Format(indent string, rows [][]string) []byte {
	var aligned strings.Builder
	w := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		var cells []string
		for _, cell := range row {
			cells = append(cells, hidden.Escape(cell))
		}
		fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
	_ = w.Flush() // it writes to memory

	var text []byte
	for line := range strings.Lines(aligned.String()) {
		// Two cells together can make a runner's command.
		text = fmt.Appendln(text, indent+hidden.Escape(strings.TrimRight(line, " \n")))
	}
	return text
}
