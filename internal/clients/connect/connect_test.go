package connect_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/hclconfig"
	"github.com/mcpctl/mcpctl/internal/clients/clientfile"
	"github.com/mcpctl/mcpctl/internal/clients/connect"
	"github.com/mcpctl/mcpctl/internal/clients/scan"
	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/state"
)

const declared = `
credential "login" { env = "DB_LOGIN" }
server "db" {
  stdio {
    command     = "db"
    env         = { PASSWORD = credential.login }
    inherit_env = ["@standard", "REGION"]
  }
}
server "wiki" {
  http {
    url     = "https://wiki.example.com/mcp"
    headers = { X-Who = credential.login }
  }
}
`

func write(t testing.TB, name, content string) {
	t.Helper()
	_ = os.MkdirAll(filepath.Dir(name), 0o777)
	if err := os.WriteFile(name, []byte(content), 0o777); err != nil {
		t.Fatal(err)
	}
}

func read(name string) string {
	content, _ := os.ReadFile(name)
	return string(content)
}

// gateway moves into a new folder with a configuration, and with an mcpctl on PATH.
func gateway(t testing.TB, env ...string) *connect.Gateway {
	t.Helper()
	t.Chdir(t.TempDir())
	bin := t.TempDir()
	write(t, filepath.Join(bin, "mcpctl"), "")
	write(t, filepath.Join(bin, "mcpctl.exe"), "")
	t.Setenv("PATH", bin)
	write(t, "main.mcp.hcl", declared)
	config, err := hclconfig.Load(".", nil)
	if err != nil {
		t.Fatal(err)
	}
	policies := map[string]state.Policy{"get.row": {Effects: []state.Effect{state.NetworkRead}}}
	lock := &state.Lock{Servers: map[string]*state.Server{"db": {Policies: policies}}}
	return &connect.Gateway{Project: scan.Project{Config: config, Env: env}, Lock: lock}
}

// run connects a file twice, and returns what the first run printed.
func run(t testing.TB, g *connect.Gateway, path string) string {
	t.Helper()
	r, err := g.Rewrite(path, true)
	if err == nil && r.Diff != "" {
		err = connect.Write(t.Context(), []*connect.Rewrite{r})
	}
	if err != nil {
		return err.Error()
	}
	if again, err := g.Rewrite(path, true); err != nil || again.Diff != "" {
		t.Errorf("%s: a second run gives %+v, %v", path, again, err)
	}
	return r.Diff + strings.Join(r.Notes, "\n")
}

func lastEntry(t *testing.T, path string) *exact.Node {
	t.Helper()
	file, err := clientfile.Read(path)
	if err != nil {
		t.Fatal(err)
	}
	entries := file.Home().Entries
	return entries[len(entries)-1].Node
}

func TestEachClientsEntry(t *testing.T) {
	const url, header = `"url":"https://h/mcp"`, `"headers":{"Authorization":"Bearer `
	const inWorkspace = `"command":"mcpctl","args":["serve","--chdir","${workspaceFolder}"],"env":{"DB_LOGIN":"${env:DB_LOGIN}"}`
	const allowed = `"allowed":{"db_get_row":{"effects":["network-read"]}}`
	for path, want := range map[string][2]string{
		".mcp.json": {
			`"type":"stdio","command":"mcpctl","args":["serve","--find-root",".mcp.json"],"env":{"DB_LOGIN":"${DB_LOGIN:-}"}`,
			`"type":"http",` + url + `,` + header + `${T:-}"}`,
		},
		".cursor/mcp.json": {inWorkspace, url + `,` + header + `${env:T}"}`},
		".vscode/mcp.json": {`"type":"stdio",` + inWorkspace, `"type":"http",` + url + `,` + header + `${env:T}"}`},
		".codex/config.toml": {
			`"command":"mcpctl","args":["serve","--find-root",".codex/config.toml"],"env_vars":["DB_LOGIN","MCPCTL_POLICY","NO_PROXY","REGION"]`,
			url + `,"bearer_token_env_var":"T"`,
		},
		".gemini/settings.json": {
			`"command":"mcpctl","args":["serve"],"env":{"DB_LOGIN":"${DB_LOGIN}"}`,
			`"type":"http",` + url + `,` + header + `${T}"}`,
		},
		"opencode.json": {
			`"type":"local","command":["mcpctl","serve","--find-root","opencode.json"],"environment":{"DB_LOGIN":"{env:DB_LOGIN}"}`,
			`"type":"remote",` + url + `,"oauth":false,` + header + `{env:T}"}`,
		},
		".acorn.yml": {
			`"transport":{"type":"child-process","command":"mcpctl","args":["serve","--find-root",".acorn.yml"],` +
				`"environment":{"DB_LOGIN":"DB_LOGIN","MCPCTL_POLICY":"MCPCTL_POLICY","NO_PROXY":"NO_PROXY"}},` + allowed,
			`"transport":{"type":"streamable-http",` + url + `,"bearer_token_env":"T"},` + allowed,
		},
		".zed/settings.json":     {`"command":"mcpctl","args":["serve"]`},
		"sub/.zed/settings.json": {`"command":"mcpctl","args":["serve","--config",".."]`},
	} {
		g := gateway(t, "MCPCTL_POLICY=/policy", "NO_PROXY=h", "UNRELATED=1")
		for _, members := range want {
			shown := run(t, g, path)
			entry, _ := exact.Parse([]byte("{" + members + "}"))
			if members == "" && !strings.Contains(shown, "cannot take a token") {
				t.Errorf("%s: %s", path, shown)
			} else if members != "" && !exact.Equal(lastEntry(t, path), entry) {
				t.Errorf("%s\nwant %s\n%s", read(path), members, shown)
			}
			g.GatewayURL, g.TokenEnv = "https://h/mcp", "T"
		}
	}
}

func TestAUsersFileGetsAbsolutePaths(t *testing.T) {
	home := t.TempDir()
	g := gateway(t, "HOME="+home, "USERPROFILE="+home)
	g.Flags = []connect.Flag{{Name: "audit-log", Value: "audit.log", IsPath: true}}
	path := filepath.Join(home, ".cursor", "mcp.json")
	run(t, g, path)
	here, _ := os.Getwd()
	self, _ := os.Executable()
	want := exact.Marshal([]string{"serve", "--config", here, "--audit-log=" + filepath.Join(here, "audit.log")})
	if entry := lastEntry(t, path); entry.Get("command").Text() != self || !exact.SameText(entry.Get("args").JSON(), want) {
		t.Errorf("%s", read(path))
	}
}

func TestSecretsAreNotLostShownOrCopied(t *testing.T) {
	const db, wiki = `"command": "db", "env": `, `"url": "https://wiki.example.com/mcp", `
	for _, c := range []struct {
		entry, login string
		stays        bool
		says         string
	}{
		{db + `{"PASSWORD": "hush-0123"}`, "", true, "Set DB_LOGIN to it"},
		{db + `{"PASSWORD": "hush-0123"}`, "hush-01234", true, "DB_LOGIN has another value"},
		{db + `{"PASSWORD": "hush-0123"}`, "hush-0123\n", false, "Keep DB_LOGIN set"},
		{db + `{"PASSWORD": "${DB_LOGIN:-hush-0123}"}`, "", true, "DB_LOGIN"},
		{db + `{"PASSWORD": "${DB_LOGIN:-hush-0123}"}`, "hush-0123", false, `"${DB_LOGIN:-}"`},
		{db + `{"PASSWORD": "${MINE}"}`, "", false, `"DB_LOGIN": "${MINE}"`},
		{db + `{"API_KEY": "hush-0123"}`, "", true, "no other home"},
		{db + `{"API_KEY": "${KEY}"}`, "", true, "not declared with its env.API_KEY"},
		{wiki + `"headers": {"X-Who": "hush"}`, "", true, "its header x-who"},
		{wiki + `"headers": {"X-Who": "hush"}`, "hush", false, `"X-Who": "(masked)"`},
		{wiki + `"headers": {"Authorization": "Bearer hush"}`, "", true, "no other home"},
		{wiki + `"oauth": {"clientSecret": "hush-0123"}`, "", true, "oauth.clientSecret"},
		{wiki + `"settings": {"password": 1234567890}`, "", true, "settings.password"},
		{`"url": "https://me:hush@wiki.example.com/mcp"`, "", true, "its URL"},
	} {
		g := gateway(t, "DB_LOGIN="+c.login)
		// A neighbour on the same line and a comment have secrets too, which a diff of lines would show.
		before := `{"token": "hush-1", "mcpServers": {"plain": {"command": "db"}, /* hush-2 */ "s": {` + c.entry + `}}}`
		write(t, ".mcp.json", before)
		shown := run(t, g, ".mcp.json")
		after := read(".mcp.json")
		wantCount := 2
		if c.stays {
			wantCount = strings.Count(before, "hush")
		}
		isRight := strings.Contains(after, c.entry) == c.stays && strings.Count(after, "hush") == wantCount
		if !isRight || strings.Contains(shown, "hush") || !strings.Contains(shown, c.says) {
			t.Errorf("%s with %q became\n%s\n%s", c.entry, c.login, after, shown)
		}
	}
}

func TestAGatewayThatIsThere(t *testing.T) {
	const path, db = "claude_desktop_config.json", `"db": {"command": "db", "env": {"PASSWORD": "hush"}}`
	g := gateway(t)
	g.Flags = []connect.Flag{{Name: "offline"}, {Name: "var", Value: "a=b"}}
	write(t, path, `{"mcpServers": {`+db+`, "ours": {"command": "mcpctl", "args": ["serve", "--var", "a=b"], "env": {"DB_LOGIN": "hush"}}}}`)
	shown := run(t, g, path)
	const want = `{"mcpServers": {"ours": {"command": "mcpctl", "args": ["serve", "--var", "a=b", "--offline"], "env": {"DB_LOGIN": "hush"}}}}`
	if !exact.SameText([]byte(read(path)), []byte(want)) || strings.Contains(shown, "hush") {
		t.Errorf("%s\n%s", read(path), shown)
	}

	// It is the only home of that value now.
	write(t, ".mcp.json", want)
	g.GatewayURL = "https://h/mcp"
	if shown := run(t, g, ".mcp.json"); !strings.Contains(read(".mcp.json"), "hush") || !strings.Contains(shown, `"ours" stays`) {
		t.Errorf("%s\n%s", read(".mcp.json"), shown)
	}
}

func TestWhatWouldNotWorkIsSaid(t *testing.T) {
	for _, c := range []struct{ path, content, says string }{
		{".mcp.json", `{"mcpServers": {"mcpctl": {"command": "other"}}}`, `+ "mcpctl-2"`},
		{".mcp.json", `{"mcpServers": {"g": {"command": "mcpctl", "args": ["serve", "--target", "wiki"]}}}`, `+ "mcpctl"`},
		{".gemini/settings.json", `{"mcp": {"allowed": ["db"]}, "mcpServers": {"db": {"command": "db"}}}`, "switched off"},
		{"claude_desktop_config.json", `{}`, "Add DB_LOGIN to the env of the gateway's entry"},
		{".codex/config.toml", `mcp_servers = {db = {command = "db"}}`, "cannot be edited safely"},
	} {
		g := gateway(t)
		write(t, c.path, c.content)
		if shown := run(t, g, c.path); !strings.Contains(shown, c.says) {
			t.Errorf("%s\n%s", c.content, shown)
		}
	}
}

func TestAllFilesAreWrittenOrNone(t *testing.T) {
	g := gateway(t)
	const before = `{"mcpServers": {"db": {"command": "db"}}}`
	write(t, ".mcp.json", before)
	write(t, ".cursor/mcp.json", before)
	_ = os.Chmod(".mcp.json", 0o600)
	var rewrites []*connect.Rewrite
	for _, path := range []string{".mcp.json", "opencode.json", ".cursor/mcp.json"} {
		r, err := g.Rewrite(path, true)
		if err != nil {
			t.Fatal(err)
		}
		rewrites = append(rewrites, r)
	}
	write(t, ".cursor/mcp.json", "{}")
	err := connect.Write(t.Context(), rewrites)
	if err == nil || read(".mcp.json") != before || read("opencode.json") != "" || read(".cursor/mcp.json") != "{}" {
		t.Errorf("%v\n%s", err, read(".mcp.json"))
	}
	if info, _ := os.Stat(".mcp.json"); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the mode is now %v", info.Mode())
	}
}

// Whatever a file holds, it is refused, or rewritten so that a second run changes nothing. No token is shown.
func FuzzRewrite(f *testing.F) {
	for _, seed := range [][2]string{
		{".mcp.json", `{"mcpServers": {"a": {"command": "db"}, /* c */ "mcpctl": {"command": "mcpctl", "args": ["serve"], "env": {}}}}`},
		{"opencode.json", `{"mcp": {"servers": {"a": {"type": "local", "command": ["db"], "environment": {"PASSWORD": "{env:A}"}}}}}`},
		{".codex/config.toml", "[mcp_servers.a]\ncommand = 'db' # c\nenv_vars = ['A']\n[mcp_servers.g]\ncommand = 'mcpctl'\nargs = ['serve']\n"},
		{".mcp.json", `{"mcpServers": {"a": {"command": "db", "env": {"PASSWORD": "@"}, "note": ["@"]}, "@": {}}}`},
		{".acorn.yml", "mcp:\n  a:\n    transport: {command: db}\n  g:\n    transport: {command: mcpctl, args: [serve]}\n"},
	} {
		for _, content := range testdraw.Mutants(seed[1], 60) {
			f.Add(slices.Index(clientfile.ProjectNames(), seed[0]), content)
		}
	}
	f.Fuzz(func(t *testing.T, name int, content string) {
		path := clientfile.ProjectNames()[uint(name)%uint(len(clientfile.ProjectNames()))]
		const token = "ghp_hush1hush2hush3hush4hush5hush6hush7h"
		g := gateway(t, "DB_LOGIN="+token)
		write(t, path, strings.ReplaceAll(content, `"@"`, `"`+token+`"`))
		if shown := run(t, g, path); strings.Contains(shown, token) {
			t.Errorf("it shows the token:\n%s", shown)
		}
	})
}

func BenchmarkRewrite(b *testing.B) {
	for _, n := range []int{10, 100, 1000} {
		b.Run(fmt.Sprint(n, " projects"), func(b *testing.B) {
			g := gateway(b)
			var projects []string
			for i := range n {
				history := strings.Repeat(`"some words",`, 100)
				projects = append(projects, fmt.Sprintf(`"/p/%d": {"history": [%s""], "mcpServers": {"s": {"command": "s"}}}`, i, history))
			}
			write(b, ".claude.json", `{"mcpServers": {"db": {"command": "db"}}, "projects": {`+strings.Join(projects, ",\n")+`}}`)
			for b.Loop() {
				if r, err := g.Rewrite(".claude.json", true); err != nil || r.Diff == "" {
					b.Fatal(r, err)
				}
			}
		})
	}
}
