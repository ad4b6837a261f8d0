//go:build real

package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func init() { commands["conformance-adapter"] = adapter }

var revisions = []string{"2025-11-25", "2026-07-28"}

func conformance(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), filepath.Join(nodeModules(t), ".bin", "conformance"), args...)
	cmd.Dir = t.TempDir()
	return cmd
}

// eachScenario runs every scenario of one side. Exactly those in the expected-failures file must fail.
func eachScenario(t *testing.T, side string, argsFor func(revision string) []string) {
	args := make(map[string][]string)
	for _, revision := range revisions {
		args[revision] = argsFor(revision)
	}
	listing, err := conformance(t, "list", "--"+side).Output()
	if err != nil {
		t.Fatal(err)
	}
	expected := make(map[string]bool)
	for line := range strings.Lines(readFile(t, "testdata/conformance/"+side+"-expected-failures.txt")) {
		if name, reason, ok := strings.Cut(line, ": "); ok && !strings.HasPrefix(line, "#") && len(reason) > 1 {
			expected[name] = true
		}
	}
	passed, total := make(map[string]int), make(map[string]int)
	for _, match := range regexp.MustCompile(`(?m)^  - (\S+) \[(.*)\]`).FindAllStringSubmatch(string(listing), -1) {
		name := match[1]
		for _, revision := range revisions {
			flags := []string{side, "--scenario", name, "--spec-version", revision}
			if match[2] == "extension" && strings.HasPrefix(name, "auth/") {
				flags = append(flags, "--force")
			} else if !strings.Contains(match[2], revision) {
				continue
			}
			t.Run(revision+"/"+name, func(t *testing.T) {
				out, err := conformance(t, append(flags, args[revision]...)...).CombinedOutput()
				total[revision]++
				if err == nil {
					passed[revision]++
				}
				if mayFail := expected[name]; (err != nil) != mayFail {
					t.Errorf("error: %v, but expected to fail: %v\n%s", err, mayFail, out)
				}
			})
		}
	}
	for _, revision := range revisions {
		count := fmt.Sprintf("| %s | %s | %d of %d |", side, revision, passed[revision], total[revision])
		if !strings.Contains(readFile(t, "../../docs/development.md"), count) {
			t.Errorf("docs/development.md lacks the row %s", count)
		}
	}
}

func TestConformanceAsClient(t *testing.T) {
	t.Parallel()
	eachScenario(t, "client", func(string) []string { return []string{"--command", "conformance-adapter"} })
}

func TestConformanceAsServer(t *testing.T) {
	t.Parallel()
	upstream := filepath.Join(t.TempDir(), "upstream")
	goCommand(t, ".", "build", "-o", upstream, "github.com/modelcontextprotocol/go-sdk/conformance/everything-server")
	// The upstream has each revision's scenarios only when it is spoken to in that revision.
	eachScenario(t, "server", func(revision string) []string {
		dir := t.TempDir()
		writeFile(t, dir, "main.mcp.hcl", fmt.Sprintf(`server "s" {
			stdio { command = %q }
			protocol_version = %q
			pin_resources    = true
			forward          = ["elicitation", "sampling", "roots"]
			allow "*" { effects = [] }
			allow_prompt "*" {}
			allow_resource "test://*" {}
		}`, upstream, revision))
		run(t, dir, 0, "apply", "--auto-approve")
		return []string{"--url", serveHTTP(t, dir, "--no-prefix").url}
	})
}

// adapter plays a scenario as a user would: it writes a configuration, and runs the binary.
func adapter() {
	url, scenario := os.Args[len(os.Args)-1], os.Getenv("MCP_CONFORMANCE_SCENARIO")
	var given struct {
		ClientID     string `json:"client_id"`
		ClientSecret string `json:"client_secret"`
		PrivateKey   string `json:"private_key_pem"`
		ToolCalls    []struct {
			Name      string
			Arguments json.RawMessage
		}
	}
	_ = json.Unmarshal([]byte(os.Getenv("MCP_CONFORMANCE_CONTEXT")), &given) // most scenarios have none

	var oauth string
	switch credential := cmp.Or(given.ClientSecret, given.PrivateKey); {
	case credential != "":
		oauth = fmt.Sprintf("issuer = %q\nclient_id = %q\nclient_secret = credential.c\n", issuerOf(url), given.ClientID)
		if given.PrivateKey != "" {
			oauth = strings.Replace(oauth, "client_secret", "private_key", 1)
		} else if !strings.Contains(scenario, "client-credentials") {
			oauth += "grant = \"authorization_code\"\n"
		}
		_ = os.Setenv("CREDENTIAL", credential)
	case scenario == "auth/basic-cimd":
		oauth = "client_id = \"https://conformance-test.local/client-metadata.json\"\n"
	}
	if strings.HasPrefix(scenario, "auth/") {
		oauth = "oauth {\n" + oauth + "}\n"
	}
	// One scenario passes null for a boolean, which the gate would refuse.
	config := fmt.Sprintf(`credential "c" { env = "CREDENTIAL" }
		server "s" {
			http {
				url = %q
				%s
			}
			forward = ["elicitation"]
			allow "*" {
				effects = []
				timeout = 5
			}
			allow "test_custom_headers_null" { validate = false }
		}`, url, oauth)
	_ = os.WriteFile("main.mcp.hcl", []byte(config), 0o666)

	// Like a person, it logs in when it is told to, and gives up in the end.
	const mostLogins = 3
	logins := 0
	mcpctl := func(args ...string) []byte {
		for {
			var stderr bytes.Buffer
			cmd := exec.Command("mcpctl", args...)
			cmd.Env, cmd.Stderr = append(os.Environ(), "XDG_CONFIG_HOME="+absolute("."), "BROWSER=browser"), &stderr
			out, _ := cmd.Output()
			fmt.Fprint(os.Stderr, &stderr)
			if !strings.Contains(stderr.String(), "mcpctl login") || logins == mostLogins {
				return out
			}
			logins++
			login := exec.Command("mcpctl", "login", "s")
			login.Env, login.Stderr = cmd.Env, os.Stderr
			if err := login.Run(); err != nil {
				return nil
			}
		}
	}
	mcpctl("apply", "--auto-approve")
	for _, call := range given.ToolCalls {
		mcpctl("call", "s", call.Name, "--arguments", string(call.Arguments))
	}
	type definition struct {
		Name        string
		InputSchema json.RawMessage
	}
	var listed struct{ Tools []definition }
	_ = json.Unmarshal(mcpctl("list", "s"), &listed)
	for _, tool := range listed.Tools {
		arguments := map[string]string{"add_numbers": `{"a": 5, "b": 3}`, "valid_tool": `{"region": "us-west1"}`}[tool.Name]
		if tool.Name == "json_schema_echo" {
			i := slices.IndexFunc(listed.Tools, func(other definition) bool { return other.Name != tool.Name })
			arguments = fmt.Sprintf(`{"schema": %s}`, listed.Tools[i].InputSchema)
		}
		if given.ToolCalls == nil {
			mcpctl("call", "s", tool.Name, "--arguments", cmp.Or(arguments, "{}"), "--answer", "{}")
		}
	}
}

func absolute(path string) string {
	path, _ = filepath.Abs(path)
	return path
}

// issuerOf looks up what a person would read in the server's documentation.
func issuerOf(url string) string {
	var metadata struct {
		Issuers []string `json:"authorization_servers"`
	}
	response, err := http.Get(strings.Replace(url, "/mcp", "/.well-known/oauth-protected-resource/mcp", 1))
	if err == nil {
		_ = json.NewDecoder(response.Body).Decode(&metadata)
		_ = response.Body.Close()
	}
	return append(metadata.Issuers, "")[0]
}
