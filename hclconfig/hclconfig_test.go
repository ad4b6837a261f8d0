package hclconfig_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/hclconfig"
	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/state"
)

func load(t *testing.T, source string, opts *hclconfig.Options) (*state.Config, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "a.mcp.hcl"), []byte(source+"\ncredential \"c\" { env = \"C\" }\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	return hclconfig.Load(dir, opts)
}

func server(body string) string { return "server \"s\" {\n" + body + "\n}" }
func stdio(body string) string  { return server("stdio {\ncommand = \"x\"\n" + body + "\n}") }
func http(body string) string   { return server("http {\nurl = \"https://h/\"\n" + body + "\n}") }
func rules(body string) string  { return server("stdio { command = \"x\" }\n" + body) }

func TestValues(t *testing.T) {
	for _, test := range []struct{ source, pointer, want string }{
		{stdio(`args = ["a=${credential.c}", "$${env:C}", "${"$"}${credential.c}", 1]`), "/launch/stdio/args", `["a=${env:C}","$${env:C}","$$${env:C}","1"]`},
		{stdio(`args = concat([format("%s: %v", "k", credential.c)], [join("-", ["a", credential.c])])`), "/launch/stdio/args", `["k: ${env:C}","a-${env:C}"]`},
		{stdio(`env = merge({ A = credential.c }, local.b)`) + "\nlocals {\nb = { B = upper(local.a) }\na = \"x\"\n}", "/launch/stdio/env", `{"A":"${env:C}","B":"X"}`},
		{stdio(`dir = "./a/../b/"`), "/launch/stdio/dir", `"b"`},
		{stdio(`args = [credential.d]`) + "\ncredential \"d\" {\nenv = \"D\"\nsensitive = false\n}", "/launch/not_sensitive", `["D"]`},
		{server(`http { url = "http://[::1]:1/${credential.c}?k=${credential.c}" }`), "/launch/http/url", `"http://[::1]:1/${env:C}?k=${env:C}"`},
		{rules("allow \"t\" {\ntimeout = 0.5\nmax_output = \"1KiB\"\neffects = []\n}"), "/rules/allow/t", `{"effects":[],"timeout":"500ms","max_output":1024}`},
		{rules(`allow "t" { arguments = { n = [9007199254740993, true] } }`), "/rules/allow/t/arguments/n", `[9007199254740993,true]`},
		{rules(`timeout = null`), "/rules", `{}`},
	} {
		config, err := load(t, test.source, nil)
		if err != nil {
			t.Errorf("%s: %v", test.source, err)
		} else if got := testdraw.Parse(string(exact.Marshal(config.Servers["s"]))).At(test.pointer); !exact.Equal(got, testdraw.Parse(test.want)) {
			t.Errorf("%s: got %s, want %s", test.source, got.JSON(), test.want)
		}
	}
}

func TestProblems(t *testing.T) {
	// No message may hold "hunter".
	for source, want := range map[string]string{
		server(``):                                           "Missing transport",
		rules(`http { url = "https://h" }`):                  "More than one transport",
		rules(``) + "\n" + rules(``):                         "Duplicate server",
		`server "a.b" {}`:                                    "Invalid server name",
		rules(`handle = "Upper"`):                            "Invalid handle",
		rules(`allow "t" { timeout = "soon" }`):              "Invalid duration",
		rules(`allow "t" { max_output = 0 }`):                "Invalid size",
		rules(`allow "t" { arguments = { m = "a" } }`):       "list of the values",
		rules(`alow "t" {}`):                                 `Did you mean "allow"`,
		rules(`ignore { pattern = "(" }`):                    "Invalid pattern",
		rules("ignore {\ntool = \"t\"\npattern = \"a\"\n}"):  "Invalid path",
		rules(`for_each = ["a/b"]`):                          "Invalid for_each key",
		rules(`protocol_version = "2020-01-01"`):             "Unknown protocol",
		`locals { a = local.a }`:                             "depends on itself",
		`locals { a = file("x") }`:                           "unknown function",
		`variable "v" {}`:                                    "--var v=VALUE",
		"locals { a = " + strings.Repeat("[", 5000) + " }":   "256 levels",
		server(`stdio { command = credential.c }`):           "Credential not allowed",
		server(`http { url = "https://${credential.c}/" }`):  "path or the query",
		server(`http { url = "https://h${credential.c}" }`):  "path or the query",
		server(`http { url = "http://example.com" }`):        "must use https",
		server(`http { url = "https://u:hunter@h" }`):        "password",
		http(`bearer_token = "hunter"`):                      "must come from a credential",
		http(`bearer_token = hunter`):                        "Text goes in quotes",
		http(`bearer_tokn = "hunter"`):                       `Did you mean "bearer_token"`,
		http(`headers = { authorization = "Basic hunter" }`): "Authorization header",
		http(`headers = { Mcp-Name = "x" }`):                 "Reserved header",
		http(`oauth { client_secret = credential.c }`):       "Missing issuer",
		http(`ca_file = "absent.pem"`):                       "Cannot read ca_file",
		stdio(`env = { API_KEY = hunter99 }`):                "Text goes in quotes",
		`credential "d" { env = "hunter-2!" }`:               "never the secret itself",
		stdio(`args = [upper(credential.c)]`):                "cannot be changed",
		stdio(`args = [substr(credential.c, 0, 3)]`):         "cannot be changed",
		stdio(`args = [jsonencode({ a = credential.c })]`):   "cannot be changed",
		stdio(`args = [length(credential.c)]`):               "cannot be changed",
		stdio(`args = [format("%.3s", credential.c)]`):       "cannot be changed",
		stdio(`args = [format("%v", [credential.c])]`):       "cannot be changed",
		stdio(`args = [format("%s %[1]q", credential.c)]`):   "cannot be changed",
		stdio(`args = [credential.c == "" ? "a" : "b"]`):     "comparison",
		stdio(`env = { (credential.c) = "a" }`):              "Invalid environment variable",
	} {
		if _, err := load(t, source, nil); !strings.Contains(fmt.Sprint(err), want) || strings.Contains(fmt.Sprint(err), "hunter") {
			t.Errorf("%.200s\ngot: %v\nwant: %s", source, err, want)
		}
	}
}

func TestVariables(t *testing.T) {
	const source = `
		variable "boxes" {
			type    = map(object({ port = optional(number, 80) }))
			default = { a = {} }
		}
		variable "host" {
			validation {
				condition     = length(var.host) > 1
				error_message = "A host is longer."
			}
		}
		server "s" {
			for_each = var.boxes
			http { url = "https://${var.host}:${each.value.port}/${each.key}" }
		}`
	file := filepath.Join(t.TempDir(), "values.json")
	if err := os.WriteFile(file, []byte(`{"host": "file"}`), 0o666); err != nil {
		t.Fatal(err)
	}
	environ := []string{"MCPCTL_VAR_host=env", "MCPCTL_VAR_unknown=x"}
	for want, opts := range map[string]hclconfig.Options{
		"s.a https://env:80/a":  {Environ: environ},
		"s.a https://file:80/a": {Environ: environ, VarFiles: []string{file}},
		"s.b https://flag:8/b":  {Environ: environ, VarFiles: []string{file}, Vars: []string{"host=flag", "boxes={b={port=8}}"}},
		"A host is longer.":     {Vars: []string{"host=h"}},
		`Did you mean "host"?`:  {Environ: environ, Vars: []string{"hots=x"}},
		"The value from --var":  {Environ: environ, Vars: []string{"boxes=[1]"}},
	} {
		config, err := load(t, source, &opts)
		got := fmt.Sprint(err)
		if err == nil {
			for address, declared := range config.Servers {
				got += address + " " + string(declared.Launch.HTTP.URL)
			}
		}
		if !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

const everyBlock = `
variable "zones" {
	type    = set(string)
	default = ["eu"]
}
locals { depth = between(1, 9) }
credential "bound" {
	env   = "B"
	hosts = ["*.a.example:8443"]
}
moved {
	from = "old"
	to   = "child"
}
server "child" {
	owner   = "platform"
	forward = ["roots"]
	stdio {
		command = "x"
		args    = [format("--key=%s", credential.bound), path.cwd]
		sandbox {
			write = ["${path.cwd}/out", "~/notes"]
			hosts = ["[::1]:80"]
		}
	}
	allow "get_*" {
		expires   = "2030-01-01"
		groups    = ["ops"]
		arguments = { path = under("src"), url = optional(hosts("a.example")), "/a/b" = local.depth, m = [1, "a"], f = absent(), n = matches("a+") }
	}
	allow_prompt "review_*" {}
	allow_resource "https://a.example/*" {}
}
server "web" {
	for_each = var.zones
	http {
		url     = "https://${each.key}.example/${credential.c}"
		headers = { "X-Key" = credential.c }
		oauth {
			issuer       = "https://i.example"
			redirect_uri = "http://localhost:8400/"
		}
	}
}`

// Whatever loads can be locked, and a credential's marker is in neither a lock nor a message.
func FuzzLoad(f *testing.F) {
	for _, source := range testdraw.Mutants(everyBlock, 400) {
		f.Add(source)
	}
	marker := regexp.MustCompile(`[A-Z2-7]{26}:`)
	f.Fuzz(func(t *testing.T, source string) {
		config, err := load(t, source, nil)
		if err != nil && source == everyBlock {
			t.Fatal(err)
		}
		out := fmt.Sprint(err)
		if err == nil {
			lock := &state.Lock{Servers: make(map[string]*state.Server)}
			for address, d := range config.Servers {
				lock.Servers[address] = &state.Server{Launch: d.Launch, Options: d.Options, Allowlist: d.Allowlist}
			}
			out = string(lock.Encode())
			if _, err := state.Decode([]byte(out)); err != nil {
				t.Errorf("its lock cannot be read: %v\n%s", err, out)
			}
		}
		if marker.MatchString(out) && !marker.MatchString(source) || strings.Contains(out, "goroutine ") {
			t.Errorf("got %s", out)
		}
	})
}
