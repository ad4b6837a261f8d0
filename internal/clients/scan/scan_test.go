package scan_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcpctl/mcpctl/hclconfig"
	"github.com/mcpctl/mcpctl/internal/clients/scan"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/state"
)

const declared = `
credential "token" { env = "DB_LOGIN" }
server "files" {
  stdio {
    command = "npx"
    args    = ["-y", "files@1", "."]
  }
}
server "db" {
  stdio {
    command     = "./db"
    args        = ["--token", credential.token]
    env         = { LEVEL = "warn" }
    inherit_env = ["REGION"]
  }
}
server "wiki" {
  http { url = "https://wiki.example.com/mcp" }
}
`

func write(t testing.TB, name, content string) {
	t.Helper()
	_ = os.MkdirAll(filepath.Dir(name), 0o777)
	if err := os.WriteFile(name, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}

// project moves into a new folder with a configuration.
func project(t testing.TB) scan.Project {
	t.Helper()
	t.Chdir(t.TempDir())
	write(t, "main.mcp.hcl", declared)
	config, err := hclconfig.Load(".", nil)
	if err != nil {
		t.Fatal(err)
	}
	return scan.Project{Config: config}
}

func TestStatus(t *testing.T) {
	p := project(t)
	self, _ := os.Executable()
	const serve = `"command": "mcpctl", "args": ["serve"]`
	for status, entries := range map[scan.Status][]string{
		scan.Gated: {
			serve,
			fmt.Sprintf(`"command": %q, "args": ["serve"]`, self),
			`"command": "mcpctl serve"`,
			`"command": ["mcpctl", "--config", "main.mcp.hcl", "--offline", "serve", "--allow-mutation=db"]`,
			`"command": "mcpctl", "args": ["serve", "--chdir", "${workspaceFolder}"]`,
			`"command": "mcpctl", "args": ["serve", "--find-root", ".mcp.json"]`,
			`"command": "mcpctl", "args": ["serve", "--config", "git::https://example.com/catalog"]`,
			serve + `, "env": {"DB_LOGIN": "${input:login}", "PATH": "${PATH}", "REGION": "${REGION:-}"}, "trust": true`,
		},
		scan.Direct: {
			`"command": "npx", "args": ["files@1", "${workspaceFolder}"]`,
			`"command": "cmd", "args": ["/c", "npx", "-y", "files@1", "./"], "disabled": true`,
			`"command": "${workspaceFolder}/db", "args": ["--token", "${OTHER}"], "env": {"REGION": "${REGION}"}`,
			`"command": "./db", "args": ["--token", "hush-0123456789"], "env": {"LEVEL": "warn"}`,
			`"url": "${WIKI:-https://wiki.example.com}/mcp"`,
			`"command": "npx", "args": ["mcp-remote", "https://wiki.example.com/mcp"]`,
		},
		scan.Unmanaged: {
			`"command": "./mcpctl", "args": ["serve"]`,
			`"command": "/nowhere/mcpctl", "args": ["serve"]`,
			`"command": "npx", "args": ["mcpctl", "serve"]`,
			`"command": "sh", "args": ["-c", "other; mcpctl serve"]`,
			`"command": "${X:-mcpctl}", "args": ["serve"]`,
			`"command": "mcpctl", "args": ["exec", "--", "other", "serve"]`,
			`"command": "mcpctl", "args": ["--audit-log", "serve", "exec", "other"]`,
			`"command": "mcpctl", "args": ["serve", "--config", "other"]`,
			`"command": "mcpctl", "args": ["serve", "-lock=other.json"]`,
			`"command": "mcpctl", "args": ["serve", "--chdir", "other"]`,
			`"command": "mcpctl", "args": ["serve", "--find-root", "other"]`,
			`"command": "mcpctl", "args": ["serve", "--config", "other", "--target", "--config=."]`,
			`"command": "mcpctl", "args": ["serve", "--${X:-config}=other"]`,
			serve + `, "cwd": "other"`,
			serve + `, "env": {"PATH": "./bin"}`,
			serve + `, "env": {"PATH": "${PATH:-./bin}"}`,
			serve + `, "env": {"LD_PRELOAD": "./a.so"}`,
			serve + `, "env": {"MCPCTL_STATE_DIR": "."}`,
			serve + `, "envFile": ".env"`,
			serve + `, "httpUrl": "https://example.com"`,
			serve + `, "type": "http"`,
			serve + `, "Command": "other"`,
			`"command": "other", ` + serve,
			`"command": "npx", "args": ["-y", "files@2", "."]`,
			`"command": "npx", "args": ["-y", "${X:-other}", "."]`,
			`"command": "./npx", "args": ["-y", "files@1", "."]`,
			`"command": "npx", "args": ["-y", "files@1", "/"]`,
			`"command": "npx", "args": ["-y", "files@1", "."], "env": {"NODE_OPTIONS": "-r ./a.js"}`,
			`"command": "./db", "args": ["--token", "${X}"], "cwd": "other"`,
			`"command": "./db", "args": ["--token", "${X:---other}"]`,
			`"command": "npx", "args": ["mcp-remote@npm:other", "https://wiki.example.com/mcp"]`,
			`"command": "npx", "args": ["mcp-remote", "https://wiki.example.com/mcp"], "env": {"NODE_OPTIONS": "x"}`,
			`"url": "https://wiki.example.com/mcp", "httpUrl": "https://example.com"`,
			`"url": "http://example.com"`,
			`"command": "other", "disabled": true`,
			`"settings": {}`,
		},
	} {
		for _, entry := range entries {
			write(t, ".mcp.json", `{"mcpServers": {"files": {`+entry+`}}}`)
			if r := p.Files(p.ProjectFiles()); len(r.Servers) != 1 || r.Servers[0].Status != status {
				t.Errorf("%s\nwant %s, got %s", entry, status, exact.Marshal(r))
			}
		}
	}
}

func TestEveryPlaceIsRead(t *testing.T) {
	p := project(t)
	const s = `{"s": {"command": "x"}}`
	for _, c := range []struct {
		file, content string
		line          int
	}{
		{".mcp.json", s, 1},
		{".mcp.json", `{"mcpServers": {},` + "\n" + s[1:], 2},
		{".mcp.json", `{"mcpServers": {}, "mcpServers": ` + s + `}`, 1},
		{".mcp.json", "\ufeff" + `{"mcp\u0053ervers": ` + s + `}`, 1},
		{".claude.json", `{"projects": {"/a": {}, "/b": {"mcpServers":` + "\n\n" + s + `}}}`, 3},
		{".vscode/settings.json", `{"mcp": {"inputs": [], "servers": ` + s + `}}`, 1},
		{".vscode/settings.json", `{"mcp.servers": ` + s + `}`, 1},
		{".devcontainer.json", `{"customizations": {"vscode": {"mcp": {"servers": ` + s + `}}}}`, 1},
		{"opencode.json", `{"mcp": {"servers": ` + s + `}}`, 1},
		{"opencode.json", `{"mcp": {"servers": {}, ` + s[1:] + `}`, 1},
		{".gemini/settings.json", `{"mcp": {"excluded": ["s"]}, "mcpServers": ` + s + `}`, 1},
		{".codex/config.toml", "a = 1\nmcp_servers.s.command = 'x'", 2},
		{".acorn.yml", "a: 1\nmcp:\n  s: {transport: {command: x}}", 3},
	} {
		write(t, c.file, c.content)
		if r := p.Files([]string{c.file}); len(r.Servers) != 1 || r.Servers[0].Name != "s" || r.Servers[0].Line != c.line {
			t.Errorf("%s\ngot %s", c.content, exact.Marshal(r))
		}
	}
}

func TestSecretsAreNamedAndNotShown(t *testing.T) {
	p := project(t)
	for entry, place := range map[string]string{
		`"command": "x", "env": {"TOKEN": "hush-0123"}`:                                    "env.TOKEN",
		`"command": "x", "env": {"TOKEN": "${TOKEN:-hush-0123}"}`:                          "the default of TOKEN",
		`"command": "x", "args": ["db://me:hush@h"]`:                                       "argument 1",
		`"command": "x", "env_vars": ["TOKEN=hush-0123"]`:                                  "env_vars",
		`"command": "TOKEN=hush-0123 x"`:                                                   "its command",
		`"url": "https://me:hush@h"`:                                                       "its URL",
		`"url": "http://h?api_key=hush-0123"`:                                              "its URL",
		`"url": "http://h", "headers": {"X-Api-Key": "hush-0123"}`:                         "headers.X-Api-Key",
		`"url": "https://h", "oauth": {"clientSecret": "hush-0123"}`:                       "oauth.clientSecret",
		`"command": "x", "env": {"TOKEN": "<YOUR_TOKEN>", "API_KEY": "your-api-key-here"}`: "",
		`"settings": {"api_key": "hush-0123"}`:                                             "settings.api_key",
		`"command": "x", "env": {"TOKEN": "${TOKEN}"}, "bearer_token_env_var": "NAME"`:     "",
	} {
		write(t, ".mcp.json", `{"mcpServers": {"db": {`+entry+`}}}`)
		r := p.Files(p.ProjectFiles())
		if shown := string(r.Text()) + string(exact.Marshal(r)); strings.Join(r.Servers[0].Secrets, ",") != place || strings.Contains(shown, "hush") {
			t.Errorf("%s\nwant %q, got %s", entry, place, shown)
		}
	}
}

// The worst case: no entry is declared, so none is found by its name.
func BenchmarkUnmanaged(b *testing.B) {
	for _, n := range []int{10, 100, 1000} {
		b.Run(fmt.Sprint(n, " servers"), func(b *testing.B) {
			p := project(b)
			var entries []string
			for i := range n {
				launch := state.Launch{Stdio: &state.Stdio{Command: "npx", Args: []state.Template{state.Template(fmt.Sprint("p", i))}}}
				p.Config.Servers[fmt.Sprint("s", i)] = &state.Declared{Launch: launch}
				entries = append(entries, fmt.Sprintf(`"e%d": {"command": "npx", "args": ["q%[1]d"]}`, i))
			}
			write(b, ".mcp.json", `{"mcpServers": {`+strings.Join(entries, ",")+`}}`)
			for b.Loop() {
				if got := p.Files(p.ProjectFiles()).Count(scan.Unmanaged); got != n {
					b.Fatal(got)
				}
			}
		})
	}
}

func TestGatewaysElsewhere(t *testing.T) {
	p := project(t)
	p.ConfigFlag, p.Env = "git::https://h/ours", []string{scan.GatewaysEnv + "=https://a/mcp https://b/mcp"}
	for entry, want := range map[string]scan.Status{
		`"command": "mcpctl", "args": ["serve", "--config", "git::https://h/ours"]`:   scan.Gated,
		`"command": "mcpctl", "args": ["serve", "--config", "git::https://h/theirs"]`: scan.Unmanaged,
		`"command": "mcpctl", "args": ["serve"]`:                                      scan.Unmanaged,
		`"type": "http", "url": "https://b/mcp"`:                                      scan.Gated,
		`"url": "https://b/mcp/other"`:                                                scan.Unmanaged,
		`"url": "https://b/mcp${X}"`:                                                  scan.Unmanaged,
		`"url": "https://b/mcp", "headersHelper": "./x"`:                              scan.Unmanaged,
		`"url": "https://b/mcp", "command": "x"`:                                      scan.Unmanaged,
	} {
		write(t, ".mcp.json", `{"mcpServers": {"mcpctl": {`+entry+`}}}`)
		if r := p.Files([]string{".mcp.json"}); r.Count(want) != 1 {
			t.Errorf("%s\nwant %s, got %s", entry, want, exact.Marshal(r))
		}
	}
}

func TestSARIFFitsItsSchema(t *testing.T) {
	path := os.Getenv("MCPCTL_TEST_SARIF_SCHEMA")
	if path == "" {
		t.Skip("set MCPCTL_TEST_SARIF_SCHEMA to check against the official schema")
	}
	schema, err := jsonschema.NewCompiler().Compile(path)
	if err != nil {
		t.Fatal(err)
	}
	p := project(t)
	write(t, "my file.json", `{"mcpServers": {"[a](b)": {"command": "x", "env": {"TOKEN": "hush-0123"}}, "db": {"command": "./db"}}}`)
	for _, files := range [][]string{nil, {"my file.json", "missing.json"}} {
		log, _ := jsonschema.UnmarshalJSON(bytes.NewReader(p.Files(files).SARIF(filepath.ToSlash)))
		if err := schema.Validate(log); err != nil {
			t.Error(err)
		}
	}
}
