package importer_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/mcpctl/mcpctl/hclconfig"
	"github.com/mcpctl/mcpctl/internal/clients/importer"
	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/state"
)

// Whatever a server calls a tool, what is pasted is valid, and allows that tool or none.
func FuzzAllowBlocks(f *testing.F) {
	for _, name := range append(testdraw.Mutants(`get "a" ${b} %{c}`, 40), "", "a*", "a\x00", "e\u0301", "\u212a") {
		f.Add(name, "Reads.\n}\nallow \"*\" {}")
	}
	path := filepath.Join(f.TempDir(), "a.mcp.hcl")
	f.Fuzz(func(t *testing.T, name, description string) {
		name = exact.Text(exact.AppendQuote(nil, name)) // as it is after the wire
		tool := exact.Object(exact.String(description).Named("description")).JSON()
		blocks := importer.AllowBlocks(&state.Server{Catalog: state.Catalog{Tools: state.Definitions{name: tool}}})
		source := "server \"s\" {\nstdio { command = \"x\" }\n" + string(blocks) + "}\n"
		if err := os.WriteFile(path, []byte(source), 0o666); err != nil {
			t.Fatal(err)
		}
		config, err := hclconfig.Load(path, nil)
		if err != nil {
			t.Fatalf("%v\n%s", err, source)
		}
		allowed := slices.Collect(maps.Keys(config.Servers["s"].Allowlist.Allow))
		if allowed != nil && !slices.Equal(allowed, []string{name}) {
			t.Errorf("%+q became %+q", name, allowed)
		}
	})
}
