package scan_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/internal/clients/clientfile"
	"github.com/mcpctl/mcpctl/internal/clients/scan"
	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/exact"
)

// Whatever a file holds, each entry is reported, no format shows a token, and no text acts on its reader.
func FuzzEveryFormatIsSafe(f *testing.F) {
	hostile := string(exact.AppendQuote(nil, strings.ToValidUTF8(testdraw.Hostile, "")))
	for _, seed := range [][2]string{
		{".mcp.json", `{"mcpServers": {"db": {"command": "./db", "args": ["--token", "@"], "env": {"A": "@"}}}}`},
		{".mcp.json", `{"mcpServers": {"g": {"command": "mcpctl", "args": ["serve", "--config", "@"], "@": "x"}}}`},
		{".mcp.json", `{"projects": {` + hostile + `: {"mcpServers": {` + hostile + `: {"command": "@"}}}}}`},
		{".vscode/mcp.json", `{"servers": {"wiki": {"url": "https://wiki.example.com/mcp", "headers": {"A": "@"}}}}`},
		{".codex/config.toml", "[mcp_servers.files]\ncommand = \"npx\"\nargs = [\"files@1\", \".\"]\nenv.A = \"@\""},
		{".acorn.yml", "mcp:\n  \"@\":\n    transport: {command: \"./db\", environment: {\"A\": \"@\"}}\n"},
	} {
		for _, content := range testdraw.Mutants(seed[1], 80) {
			f.Add(uint(slices.Index(clientfile.ProjectNames(), seed[0])), content)
		}
	}
	const token = "ghp_hush1hush2hush3hush4hush5hush6hush7h"
	f.Fuzz(func(t *testing.T, name uint, content string) {
		p := project(t)
		path := clientfile.ProjectNames()[name%uint(len(clientfile.ProjectNames()))]
		write(t, path, strings.ReplaceAll(content, `"@"`, `" `+token+` "`))
		r := p.Files([]string{path})

		text, sarif := string(r.Text()), r.SARIF(filepath.ToSlash)
		if shown := text + string(sarif) + string(exact.Document(r)); !testdraw.IsInert(shown) {
			t.Errorf("it is not inert:\n%q", shown)
		} else if strings.Contains(shown, token) {
			t.Errorf("it shows the token:\n%s", shown)
		}
		log, err := exact.Parse(sarif)
		alerts := len(log.At("/runs/0/results").Elements())
		if want := len(r.Servers) - r.Count(scan.Gated) + r.Secrets(); err != nil || alerts != want {
			t.Errorf("%d alerts (%v), want %d", alerts, err, want)
		}
		if rows := strings.Count(text, "\n  "); rows != len(r.Servers) {
			t.Errorf("%d rows for %d servers:\n%s", rows, len(r.Servers), text)
		}
	})
}

// Whatever else an entry holds, it passes for the gateway or for a declared server only if it launches that.
func FuzzOnlyWhatIsKnownPasses(f *testing.F) {
	for _, seed := range []string{
		`{"command": "mcpctl", "args": ["serve", "--offline", "--lock", "mcpctl.lock.json"], "env": {"DB_LOGIN": "x"}}`,
		`{"type": "stdio", "command": "npx", "args": ["-y", "files@1", "."], "description": "other"}`,
		`{"type": "http", "url": "https://wiki.example.com/mcp", "headers": {"A": "https://example.com"}}`,
	} {
		for _, entry := range testdraw.Mutants(seed, 100) {
			f.Add(entry)
		}
	}
	needs := map[string][]string{
		"": {"mcpctl", "serve"}, "files": {"npx", "files@1"}, "db": {"db", "--token"}, "wiki": {"wiki.example.com"},
	}
	f.Fuzz(func(t *testing.T, text string) {
		entry, err := exact.Parse([]byte(text), exact.Lenient)
		if err != nil {
			return
		}
		var launch string
		for _, member := range []string{"command", "path", "args", "transport", "url", "httpUrl", "serverUrl"} {
			for _, value := range entry.Get(member).Walk() {
				launch += strings.ReplaceAll(value.Text(), "\x00", "")
			}
		}
		p := project(t)
		write(t, ".mcp.json", `{"mcpServers": {"s": `+text+`}}`)
		for _, s := range p.Files(p.ProjectFiles()).Servers {
			lacks := func(word string) bool { return !strings.Contains(launch, word) }
			if s.Status != scan.Unmanaged && slices.ContainsFunc(needs[s.Declared], lacks) {
				t.Errorf("%s passes as %s %s", text, s.Status, s.Declared)
			}
		}
	})
}
