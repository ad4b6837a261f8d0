package allow_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcpctl/mcpctl/hclconfig"
	"github.com/mcpctl/mcpctl/internal/clients/allow"
	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/state"
)

// A server chooses a tool's name and description. Whatever they are, they allow that tool and no other.
func TestAServersTextStaysText(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.mcp.hcl")
	testdraw.Check(t, 200, func(t *rapid.T) {
		text := func() (s string) {
			for range rapid.IntRange(1, 5).Draw(t, "pieces") {
				s += testdraw.OneOf(t, "a", "$", "%", "{", "}", `"`, `\`, "\n", "\r", "\x1b", "é", "\u2028", "#", " ", "\nallow \"b\" {}")
			}
			return s
		}
		head := "server \"s\" {\n\tstdio { command = \"x\" }" + testdraw.OneOf(t, "", " # note", "\n\n\t/* note */")
		tail := testdraw.OneOf(t, "}", "  } # end\n")
		if err := os.WriteFile(path, []byte(head+"\n"+tail), 0o666); err != nil {
			t.Fatal(err)
		}
		name, tools := text(), make(allow.Tools)
		tools.Add(state.Definitions{name: exact.Object(exact.String(text()).Named("description")).JSON()}, state.Allowlist{})
		if err := allow.Write(t.Context(), path, "s", tools.Sorted()); err != nil {
			t.Fatalf("%q: %v", name, err)
		}
		source, _ := os.ReadFile(path)
		config, err := hclconfig.Load(path, nil)
		if err != nil || !strings.HasPrefix(string(source), head) || !strings.HasSuffix(string(source), "\n\t}\n"+tail) {
			t.Fatalf("%v\n%s", err, source)
		}
		if got := slices.Collect(maps.Keys(config.Servers["s"].Allowlist.Allow)); !slices.Equal(got, []string{name}) {
			t.Fatalf("%q became %q", name, got)
		}
	})
}
