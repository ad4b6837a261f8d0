package allow_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/hclconfig"
	"github.com/mcpctl/mcpctl/internal/clients/allow"
	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/state"
)

// toolsOf returns what a server with one tool advertises.
func toolsOf(name, description string) allow.Tools {
	tools := make(allow.Tools)
	tools.Add(state.Definitions{name: exact.Object(exact.String(description).Named("description")).JSON()},
		state.Allowlist{})
	return tools
}

// write allows some tools of the server s in a file that holds source, and returns what it holds then.
func write(t *testing.T, path, source string, tools []allow.Tool) (string, error) {
	t.Helper()
	if err := os.WriteFile(path, []byte(source), 0o666); err != nil {
		t.Fatal(err)
	}
	refusal := allow.Write(t.Context(), path, "s", tools)
	written, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(written), refusal
}

// A server chooses a tool's name and description. Whatever they are, they allow that tool and no other.
func FuzzAServersTextStaysText(f *testing.F) {
	for _, text := range testdraw.Mutants("a${b}%{c}$${\\ \r\x1b é e\u0301 \u2028 # \"\nallow \"b\" {}", 100) {
		f.Add(text, text)
	}
	const head, tail = "server \"s\" {\n\tstdio { command = \"x\" } # note\n", "  } # end\n"
	path := filepath.Join(f.TempDir(), "a.mcp.hcl")
	f.Fuzz(func(t *testing.T, name, description string) {
		name = strings.ToValidUTF8(name, "?")
		if name == "" || strings.ContainsAny(name, "*\x00") {
			return
		}
		chosen, err := toolsOf(name, description).Choose([]string{name}, false)
		if err != nil {
			t.Fatal(err)
		}
		written, err := write(t, path, head+tail, chosen)
		if err != nil || !strings.HasPrefix(written, head) || !strings.HasSuffix(written, "\n\t}\n"+tail) {
			t.Fatalf("%v\n%s", err, written)
		}
		config, err := hclconfig.Load(path, nil)
		if err != nil {
			t.Fatal(err)
		}
		allowed := slices.Collect(maps.Keys(config.Servers["s"].Allowlist.Allow))
		if !slices.Equal(allowed, []string{name}) {
			t.Errorf("%+q became %+q", name, allowed)
		}
	})
}

// However a valid configuration is laid out, it gets the block and means the same otherwise.
func FuzzAnyLayoutGetsItsBlock(f *testing.F) {
	for _, seed := range []string{
		"server \"s\" {\n  stdio { command = \"x\" } /* a */\n\n  allow \"b\" {} # }\n  /* note */ }\n",
		"server \"r\" {\r\nstdio { command = \"x\" }\r\n}\r\nserver s {\r\n\tstdio { command = \"}\" }\r\n}",
		"server \"s\" {\n  stdio { command = \"x\" }\n  owner = <<END\nus\nEND\n}\n",
	} {
		for _, source := range testdraw.Mutants(seed, 100) {
			f.Add(source)
		}
	}
	path := filepath.Join(f.TempDir(), "a.mcp.hcl")
	f.Fuzz(func(t *testing.T, source string) {
		if err := os.WriteFile(path, []byte(source), 0o666); err != nil {
			t.Fatal(err)
		}
		before, invalid := hclconfig.Load(path, nil)
		written, refusal := write(t, path, source, toolsOf("new tool", "").Sorted())
		if refusal != nil && written != source {
			t.Fatalf("%v, and yet it wrote\n%s", refusal, written)
		}
		if invalid != nil || before.Servers["s"] == nil || strings.Contains(source, "new tool") {
			return
		}
		after, err := hclconfig.Load(path, nil)
		if refusal != nil || err != nil {
			t.Fatalf("%v, %v\n%s", refusal, err, written)
		}
		want := map[string]state.Allow{"new tool": {Effects: []state.Effect{state.Mutation}}}
		maps.Copy(want, before.Servers["s"].Allowlist.Allow)
		before.Servers["s"].Allowlist.Allow = want
		if !exact.SameText(exact.Marshal(before.Servers), exact.Marshal(after.Servers)) {
			t.Errorf("%q became %q", source, written)
		}
	})
}
