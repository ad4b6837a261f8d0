package importer_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"

	"github.com/mcpctl/mcpctl/hclconfig"
	"github.com/mcpctl/mcpctl/internal/clients/importer"
	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/template"
	"github.com/mcpctl/mcpctl/state"
)

type failer interface {
	Fatalf(format string, args ...any)
}

// load checks that what was imported is formatted and valid.
func load(t failer, dir string, im *importer.Importer) *state.Config {
	source := im.HCL()
	if formatted, err := hclconfig.Format("", source); err != nil || string(formatted) != string(source) {
		t.Fatalf("not formatted (%v):\n%s", err, source)
	}
	if err := os.WriteFile(filepath.Join(dir, "a.mcp.hcl"), source, 0o666); err != nil {
		t.Fatalf("%v", err)
	}
	config, err := hclconfig.Load(dir, &hclconfig.Options{CheckOnly: true})
	if err != nil {
		t.Fatalf("%v\n%s", err, source)
	}
	return config
}

// Each case has an entry, what the server must then hold, and what the notes must say. Secrets start with "hush".
var cases = []struct{ file, content, holds, note string }{
	{".mcp.json", `{"mcpServers":{"s":{"type":"http","url":"${U:-https://h}/${P}","headers":{"Authorization":"Bearer ${T}"}}}}`, `"url":"https://h/${env:P}","bearer_token":"${env:T}"`, ""},
	{".mcp.json", `{"projects":{"/p":{"mcpServers":{"s":{"type":"sse","url":"https://h?to=a@b"}}}}}`, `"sse":{"url":"https://h?to=a@b"}`, ""},
	{".mcp.json", `{"mcpServers":{"s":{"url":"https://me:hush@h/mcp"}}}`, `"Authorization":"Basic ${env:S_BASIC_AUTH}"`, "in base64"},
	{".mcp.json", `{"mcpServers":{"s":{"url":"https://h","headers":{"Authorization":"hush","Accept":"x"}}}}`, `"Authorization":"${env:S_AUTHORIZATION}"`, `"Accept"`},
	{".mcp.json", `{"mcpServers":{"s":{"url":"https://h","oauth":{"clientId":"i","clientSecret":"hush"}}}}`, `"oauth":{"client_id":"i"}`, "client secret"},
	{".mcp.json", `{"mcpServers":{"s":{"command":"x","env":{"A_TOKEN":"hush1"}},"t":{"command":"x","args":["${A_TOKEN}"]}}}`, `"A_TOKEN":"${env:A_TOKEN_2}"`, "Set A_TOKEN_2"},
	{".mcp.json", `{"mcpServers":{"s":{"command":"npx -y x --token hush1"}}}`, `"args":["-y","x","--token","${env:S_TOKEN}"]`, "split"},
	{".mcp.json", `{"mcpServers":{"s":{"command":"x"},"t":{"url":"http://example.com"}}}`, `"@standard"`, "t: left out, because the URL must use https"},
	{"claude_desktop_config.json", `{"mcpServers":{"s":{"command":"x","args":["${HOME}","db://u:hush@h"]}}}`, `["$${HOME}","db://u:${env:S_PASSWORD}@h"]`, "Set S_PASSWORD"},
	{".vscode/mcp.json", `{"servers":{"s":{"command":"${workspaceFolder}/x","cwd":"a/b","args":["${input:my-key}","${userHome}"]}}}`,
		`"command":"../../x","args":["${env:MY_KEY}","${env:HOME}"],"dir":"a/b"`, "Set MY_KEY"},
	{".gemini/settings.json", `{"mcpServers":{"s":{"command":"x","env":{"A":"$B"},"timeout":1500,"includeTools":["t"],"trust":true}}}`, `"allow":{"t":{}},"timeout":"1.5s"`, "trust"},
	{"config.toml", "[mcp_servers.s]\nurl = 'https://h'\nenv_http_headers = {X = 'V'}\ndisabled_tools = ['t']", `"headers":{"X":"${env:V}"}}},"options":{},"rules":{"deny":["t"]}`, ""},
	{"opencode.json", `{"mcp":{"s":{"type":"local","command":["docker","run","-e","A_KEY","{env:V}"]}}}`, `"env":{"A_KEY":"${env:A_KEY}"}`, ""},
	{".mcp.json", `{"mcpServers":{"s":{"command":"x","args":["start","napi_hush1hush2hush3hush4hush5hush6"]}}}`, `["start","${env:S_SECRET}"]`, "argument 2"},
	{".mcp.json", `{"mcpServers":{"s":{"command":"x","args":["acme-dev-hush1aB2cD3eF4gH5iJ6kL7mN8oP9qR0s"]}}}`, `["${env:S_SECRET}"]`, "argument 1"},
	{".mcp.json", `{"mcpServers":{"s":{"command":"x","args":["0123456789abcdef0123456789abcdef"]}}}`, `["0123456789abcdef0123456789abcdef"]`, "taken for an id"},
	{".mcp.json", `{"mcpServers":{"s":{"command":"x","env":{"DSN":"u:hush@tcp(h:3306)/d"}}}}`, `"u:${env:S_PASSWORD}@tcp(h:3306)/d"`, "Set S_PASSWORD"},
	{".mcp.json", `{"mcpServers":{"s":{"command":"x","args":["db://${U}:hush@${H}/d"]}}}`, `"db://${env:U}:${env:S_PASSWORD}@${env:H}/d"`, "Set S_PASSWORD"},
	{".mcp.json", `{"mcpServers":{"s":{"url":"https://h/hush1hush2hush3hush4hush5/mcp"}}}`, `"https://h/${env:S_URL_KEY}/mcp"`, "Set S_URL_KEY"},
	{".mcp.json", `{"mcpServers":{"s":{"url":"https://h/hush-01234567-89ab-cdef-0123-456789abcdef/mcp"}}}`, `"https://h/${env:S_URL_KEY}/mcp"`, "Set S_URL_KEY"},
	{".acorn.yml", "mcp: {s: {transport: {command: x}, allowed: {a: {}, b: null, c: {timeout: 5}}}}", `{"a":{"effects":[]},"b":{"effects":[]},"c":{"effects":[],"timeout":"5s"}}`, ""},
	{".acorn.yml", "mcp: {s: {transport: {command: x}, allowed: {a: {effects: mutation}}}}", `{"a":{}}`, "effects of the tool a"},
	{".acorn.yml", "mcp: {s: {transport: {command: x, environment: {A: B}}, allowed: {t: {effects: [odd], timeout: 5}}}}", `"effects":["destructive"],"timeout":"5s"`, `"odd"`},

	// Where servers are.
	{".mcp.json", `{"s":{"command":"x"},"note":{"text":"no server"}}`, `"command":"x"`, ""},
	{"plugin.json", `{"s":{"type":"http","url":"https://h"}}`, `"url":"https://h"`, ""},
	{"opencode.json", `{"mcp":{"timeout":5,"servers":{"s":{"type":"local","command":["x","{env:V}"]}}}}`, `"args":["${env:V}"]`, ""},
	{".vscode/settings.json", `{"mcp":{"servers":{"s":{"command":"x","args":["${env:V}"]}}}}`, `"args":["${env:V}"]`, ""},
	{".gemini/settings.json", `{"mcp":{"excluded":["s"]},"mcpServers":{"s":{"command":"x"}}}`, `null`, "s: It is disabled"},
	{".gemini/settings.json", `{"mcp":{"allowed":["t"]},"mcpServers":{"s":{"command":"x"},"t":{"command":"y"}}}`, `null`, "s: It is disabled"},
	// What their members mean.
	{".gemini/settings.json", `{"mcpServers":{"s":{"command":"x","env":{"A":"%MY_KEY%","B":"a%20b%2F"}}}}`, `{"A":"${env:MY_KEY}","B":"a%20b%2F"}`, ""},
	{".gemini/settings.json", `{"mcpServers":{"s":{"command":"x","args":["%ProgramFiles%/x","caf%C3%A9%E2%82%AC"]}}}`, `["${env:ProgramFiles}/x","caf%C3%A9%E2%82%AC"]`, ""},
	{".zed/settings.json", `{"context_servers":{"s":{"command":"x","timeout":1200}}}`, `"timeout":"20m0s"`, ""},
	{".mcp.json", `{"mcpServers":{"s":{"command":"x","timeout":60.0}}}`, `"timeout":"1m0s"`, ""},
	{".mcp.json", `{"mcpServers":{"s":{"command":"x","timeout":6e4}}}`, `"timeout":"1m0s"`, ""},
	{"config.toml", "[mcp_servers.s]\ncommand = 'x'\nenv_vars = ['GITHUB_TOKEN', 'REGION']", `"env":{"GITHUB_TOKEN":"${env:GITHUB_TOKEN}"},"inherit_env":["@standard","REGION"]`, ""},
	{"config.toml", "[mcp_servers.s]\ncommand = 'x'\nenv_vars = ['API_KEY=hush1', 'ghp_hush1hush2hush3hush4hush5hush6hush7h']", `"API_KEY":"${env:S_API_KEY}"`, "not the name of"},
	{".mcp.json", `{"mcpServers":{"s":{"command":"x","args":["--header","X-Key: ${OWN_TOKEN}"],"env":{"OWN_TOKEN":"hush1"}}}}`, `"X-Key: ${env:OWN_TOKEN}"],"env":{"OWN_TOKEN":"${env:OWN_TOKEN}"}`, "Set OWN_TOKEN "},
	{".mcp.json", `{"mcpServers":{"s":{"type":"http","url":"https://h/mcp"}}}`, `"http":{"url":"https://h/mcp"}`, `add oauth {} to its http block and run "mcpctl login s"`},
	{".mcp.json", `{"mcpServers":{"s":{"url":"https://h","headers":{"Authorization":"","X":null}}}}`, `"http":{"url":"https://h"}`, "has no value"},
	// Wrappers.
	{".mcp.json", `{"mcpServers":{"s":{"command":"cmd","args":["/c","npx","-y","x"]}}}`, `"command":"npx","args":["-y","x"]`, ""},
	{".mcp.json", `{"mcpServers":{"s":{"command":"C:\\Windows\\System32\\cmd.exe","args":["/d","/s","/C","npx.cmd -y x"]}}}`, `"command":"npx","args":["-y","x"]`, ""},
	{".mcp.json", `{"mcpServers":{"s":{"command":"cmd","args":["/c","npx","-y","x@^1","https://h?a=1"]}}}`, `"command":"npx"`, ""},
	{".mcp.json", `{"mcpServers":{"s":{"command":"cmd","args":["/c","npx x && y"]}}}`, `"command":"cmd"`, ""},
	{".mcp.json", `{"mcpServers":{"s":{"command":"cmd","args":["/c","npx","mcp-remote@latest","https://h/sse"]}}}`, `"sse":{"url":"https://h/sse"}`, "mcp-remote"},
	{".mcp.json", `{"mcpServers":{"s":{"command":"mcp-remote","args":["http://localhost:1/mcp","3334","--allow-http","--debug"]}}}`, `"http":{"url":"http://localhost:1/mcp"}`, "mcp-remote"},
	{".mcp.json", `{"mcpServers":{"s":{"command":"npx","args":["-y","mcp-remote","--header","X-Region: eu","https://h/sse","--transport","http-only"]}}}`, `"http":{"url":"https://h/sse","headers":{"X-Region":"eu"}}`, ""},
	{"claude_desktop_config.json", `{"mcpServers":{"s":{"command":"npx","args":["mcp-remote","https://h","--header","Authorization:${AUTH}"],"env":{"AUTH":"Bearer hush"}}}}`, `"bearer_token":"${env:S_TOKEN}"`, "Set S_TOKEN"},
	{"claude_desktop_config.json", `{"mcpServers":{"s":{"command":"npx","args":["mcp-remote","https://h","--header","Authorization: Bearer ${T}"]}}}`, `"bearer_token":"${env:T}"`, ""},
	{".mcp.json", `{"mcpServers":{"s":{"command":"npx","args":["mcp-remote","https://h","--ignore-tool","x"]}}}`, `"command":"npx"`, "an http block"},
	{".mcp.json", `{"mcpServers":{"s":{"command":"npx","args":["mcp-remote","http://example.com","--allow-http"]}}}`, `"command":"npx"`, "an http block"},
}

func TestImport(t *testing.T) {
	for _, c := range cases {
		im := importer.New()
		if err := im.AddFile(c.file, []byte(c.content)); err != nil {
			t.Fatal(err)
		}
		got, notes := string(exact.Marshal(load(t, t.TempDir(), im).Servers["s"])), strings.Join(im.Notes(), "\n")
		if !strings.Contains(got, c.holds) || !strings.Contains(notes, c.note) || strings.Contains(string(im.HCL())+notes, "hush") {
			t.Errorf("%s\ngot  %s\nwant %s\nnotes: %s", c.content, got, c.holds, notes)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	dir := t.TempDir()
	testdraw.Check(t, 500, func(t *rapid.T) {
		text := "x"
		for range rapid.IntRange(0, 6).Draw(t, "pieces") {
			text += testdraw.OneOf(t, "$", "%", "{", "}", `"`, `\`, "\n", "\r", "\x1b", "é", "\U000e0041", "#", "[", " ", "~", "##[", "::a")
		}
		im := importer.New()
		q := string(exact.AppendQuote(nil, text))
		if err := im.AddFile("config.yml", []byte(`{"mcp":{"s":{"command":"x","args":[`+q+`],"env":{`+q+`:"v"},"includeTools":[`+q+`]}}}`)); err != nil {
			t.Fatal(err)
		}
		s := load(t, dir, im).Servers["s"]
		arg, _ := template.Literal(s.Launch.Stdio.Args[0])
		if _, allowed := s.Allowlist.Allow[text]; arg != norm.NFC.String(text) || s.Launch.Stdio.Env[arg] != "v" || !allowed {
			t.Fatalf("%q became\n%s", text, im.HCL())
		}
	})
}

func FuzzImport(f *testing.F) {
	for _, c := range cases {
		for _, content := range testdraw.Mutants(c.content, 100) {
			f.Add(c.file, content)
		}
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, name, content string) {
		if im := importer.New(); im.AddFile(name, []byte(content)) == nil {
			load(t, dir, im)
		}
	})
}
