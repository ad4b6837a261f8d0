package workspace_test

import (
	"bytes"
	"os"
	"testing"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/report"
	"github.com/mcpctl/mcpctl/internal/workspace"
	"github.com/mcpctl/mcpctl/state"
)

func FuzzSavedPlan(f *testing.F) {
	frozen, err := os.ReadFile("../../state/testdata/v1.lock.json")
	if err != nil {
		f.Fatal(err)
	}
	lock, _ := state.Decode(frozen)
	for _, text := range testdraw.Mutants(string((&workspace.Proposal{Prior: new(state.Lock), Next: lock, Latest: map[string]state.Package{"files.main": {Version: "2"}}}).Encode()), 150) {
		f.Add([]byte(text))
	}
	for _, text := range testdraw.Mutants(string((&workspace.Proposal{Prior: lock, Next: new(state.Lock), Base: new(state.Lock)}).Encode()), 150) {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		saved, err := workspace.DecodeProposal(content)
		if err != nil {
			return
		}
		again, err := workspace.DecodeProposal(saved.Encode())
		if err != nil {
			t.Fatal(err)
		}
		for _, format := range report.Formats() {
			if !bytes.Equal(report.Render(saved.Plan(), format, report.Options{}), report.Render(again.Plan(), format, report.Options{})) {
				t.Errorf("as %s, it reads back as another plan", format)
			}
		}
	})
}
