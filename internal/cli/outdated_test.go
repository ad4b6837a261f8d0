package cli

import (
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
)

// A registry chooses a version's text.
func FuzzVersionsStayInTheirRow(f *testing.F) {
	for _, text := range testdraw.Mutants(testdraw.Hostile, 40) {
		f.Add(text)
		f.Add("sha256:" + text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		table := string(versionsTable([]versions{{Server: "s", Spec: text, Locked: text, Newest: text, Outdated: true}}))
		if !testdraw.IsInert(table) || strings.Count(table, "\n") != 2 {
			t.Errorf("%q", table)
		}
	})
}
