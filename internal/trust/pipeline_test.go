package trust

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/environ"
)

// In a merge queue, a payload that names no base must not pass for a run outside any pull request.
func FuzzAMergeQueueHasABaseOrFails(f *testing.F) {
	const payload = `{"merge_group": {"base_sha": "0a1b", "base_ref": "refs/heads/main"}, "action": "checks_requested"}`
	for _, text := range testdraw.Mutants(payload, 100) {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, payload []byte) {
		path := filepath.Join(t.TempDir(), "event.json")
		if err := os.WriteFile(path, payload, 0o600); err != nil {
			t.Fatal(err)
		}
		p, err := detectPipeline(environ.Env{"GITHUB_EVENT_NAME=merge_group", "GITHUB_EVENT_PATH=" + path})
		if err == nil && len(p.targets) == 0 {
			t.Errorf("got %+v", p)
		}
	})
}
