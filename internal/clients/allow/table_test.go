package allow_test

import (
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/internal/clients/allow"
	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
)

func FuzzAToolStaysInItsRow(f *testing.F) {
	for _, text := range append(testdraw.Mutants(testdraw.Hostile, 40), "", "::error::x") {
		f.Add(text, text)
		f.Add("", text)
	}
	f.Add("::error", "::x") // neither cell alone is a command
	f.Fuzz(func(t *testing.T, name, description string) {
		table := string(allow.Table(toolsOf(name, description).Sorted()))
		if !testdraw.IsInert(table) || strings.Count(table, "\n") != 1 {
			t.Errorf("%q", table)
		}
	})
}
