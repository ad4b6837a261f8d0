package inventory_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/inventory"
	"github.com/mcpctl/mcpctl/state"
)

// An author chooses a commit's words and its lock. Neither can move an approval to a commit that does not have it.
func FuzzAttribute(f *testing.F) {
	lock := &state.Lock{Servers: map[string]*state.Server{"s": {
		Launch:    state.Launch{Stdio: &state.Stdio{Command: "x"}},
		Allowlist: state.Allowlist{Allow: map[string]state.Allow{"t": {}}},
		Policies:  map[string]state.Policy{"t": {Timeout: state.Duration(time.Second), MaxOutput: 1}},
		Catalog:   state.Catalog{Tools: state.Definitions{"t": []byte(`{"name": "t", "description": "Approved."}`)}},
	}}}
	now := string(lock.Encode())
	for _, before := range testdraw.Mutants(now, 200) {
		f.Add(before, testdraw.Hostile)
	}
	f.Fuzz(func(t *testing.T, before, words string) {
		words = strings.ReplaceAll(words, "\x00", "") // git cannot hold one
		locks := map[string]string{"new:lock": now, "old:lock": before}
		git := func(_ context.Context, args ...string) (string, error) {
			switch args[0] {
			case "rev-list":
				const record = "%s\x00%s\x002026-01-02\x00%s\x00%[3]s\x00\n"
				return fmt.Sprintf(record, "new", "old", words) + fmt.Sprintf(record, "old", "", words), nil
			case "cat-file":
				return locks[args[2]], nil
			}
			return "false", nil // it is not shallow
		}
		inv := inventory.Of(lock, time.Now())
		if err := inv.Attribute(t.Context(), inventory.History{Git: git, Tip: "HEAD", Path: "lock"}); err != nil {
			t.Fatal(err)
		}
		got := inv.Tools[0].Approved
		if got == nil || got.Author != words || got.Subject != words {
			t.Fatalf("got %+v", got)
		}
		if before == now && got.ID != "old" || !strings.Contains(before, "Approved.") && got.ID != "new" {
			t.Errorf("the commit is %q, after the lock\n%s", got.ID, before)
		}
	})
}
