package plan_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

// Whatever a branch takes out of a lock or puts into it, the plan must show.
func TestEveryMemberOfALockIsCompared(t *testing.T) {
	content, err := os.ReadFile("../state/testdata/v2.lock.json")
	if err != nil {
		t.Fatal(err)
	}
	whole, _ := state.Decode(content)
	root, _ := exact.Parse(content)
	context := []string{"/catalog/protocol_version", "/catalog/info/version", "/pins/package/released"}
	for pointer, member := range root.All("") {
		if !strings.HasPrefix(pointer, "/servers/") || slices.Contains(context, strings.TrimPrefix(pointer, "/servers/files")) {
			continue
		}
		edited, err := state.Decode(root.Replace(member, nil).Raw)
		if err != nil {
			continue // it fails closed
		}
		if len(plan.Diff(whole, edited).Changes) == 0 || len(plan.Diff(edited, whole).Changes) == 0 {
			t.Errorf("a plan does not show %s", pointer)
		}
	}
}
