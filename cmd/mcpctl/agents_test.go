//go:build real

package main

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
)

// A realAgent is somebody else's program, with what it needs to run unattended against a stand-in model.
type realAgent struct {
	name    string
	file    string // in the project, which connect writes
	setUp   func(t *testing.T, home, project, api string) (env []string)
	command []string // its program is in node_modules
}

func realAgents() []realAgent {
	arch := strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	return []realAgent{
		{"codex", ".codex/config.toml", setUpCodex, []string{
			".bin/codex", "exec", "--skip-git-repo-check", "-c", "mcp_servers.mcpctl.required=true",
			"-c", `mcp_servers.mcpctl.default_tools_approval_mode="approve"`, "go",
		}},
		{"gemini", ".gemini/settings.json", setUpGemini, []string{".bin/gemini", "--yolo", "-m", "gemini-2.5-flash", "-p", "go"}},
		{"opencode", "opencode.json", setUpOpenCode, []string{"opencode-linux-" + arch + "/bin/opencode", "run", "go"}},
	}
}

func setUpCodex(t *testing.T, home, project, api string) []string {
	writeFile(t, home, ".codex/config.toml", fmt.Sprintf(`model = "stand-in"
		model_provider = "stand-in"
		check_for_update_on_startup = false
		analytics.enabled = false
		model_providers.stand-in = { name = "stand-in", base_url = "%s/v1", env_key = "MODEL_KEY", wire_api = "responses" }
		projects.%q.trust_level = "trusted"`, api, project))
	return []string{"MODEL_KEY=dummy"}
}

func setUpGemini(t *testing.T, home, _, api string) []string {
	writeFile(t, home, ".gemini/settings.json", `{
		"security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": false}},
		"general": {"enableAutoUpdate": false}, "telemetry": {"enabled": false}, "privacy": {"usageStatisticsEnabled": false}}`)
	return []string{"GEMINI_API_KEY=dummy", "GOOGLE_GEMINI_BASE_URL=" + api}
}

func setUpOpenCode(t *testing.T, home, _, api string) []string {
	writeFile(t, home, ".config/opencode/opencode.json", fmt.Sprintf(`{
		"model": "stand-in/model", "autoupdate": false, "share": "disabled",
		"provider": {"stand-in": {"npm": "@ai-sdk/openai-compatible",
			"options": {"baseURL": "%s/v1", "apiKey": "dummy"}, "models": {"model": {}}}}}`, api))
	return []string{"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1"}
}

// run lets an agent work in a project until its model is done. It has a new home, and of our environment only PATH.
func (a realAgent) run(t *testing.T, project string, m *model, env ...string) {
	api := httptest.NewServer(m)
	defer api.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	home := t.TempDir()
	cmd := exec.CommandContext(ctx, filepath.Join(nodeModules(t), a.command[0]), a.command[1:]...)
	cmd.Dir = project
	cmd.WaitDelay = time.Second
	cmd.Env = append([]string{"HOME=" + home, "PWD=" + project, "PATH=" + os.Getenv("PATH"), "DO_NOT_TRACK=1"}, env...)
	cmd.Env = append(cmd.Env, a.setUp(t, home, project, api.URL)...)
	out, err := cmd.CombinedOutput()
	if err != nil || len(m.results) != len(m.calls) {
		t.Errorf("%s: %v; it was offered %q, and got %q\n%s", a.name, err, m.offered, m.results, out)
		m.results = make([]string, len(m.calls))
	}
}

const upstreamToken = "dummy-upstream-token-0123456789"

// agentsProject has a real server with state and a credential, and a tool that needs a yes.
func agentsProject(t *testing.T) string {
	t.Setenv("UPSTREAM_TOKEN", upstreamToken)
	dir := t.TempDir()
	writeFile(t, dir, "s.json", `{"tools": [{"name": "erase", "inputSchema": {"type": "object"}}]}`)
	writeFile(t, dir, "main.mcp.hcl", fmt.Sprintf(`credential "token" { env = "UPSTREAM_TOKEN" }
		server "e" {
			stdio {
				command     = "node"
				args        = ["%s/@modelcontextprotocol/server-everything/dist/index.js"]
				env         = { API_TOKEN = credential.token }
				inherit_env = ["PATH"]
			}
			allow "get-env" { effects = [] }
			allow "toggle-simulated-logging" { effects = [] }
		}
		%s`, nodeModules(t), strings.Replace(declare("s"), "effects = []", "\neffects = []\nconfirm = true\n", 1)))
	run(t, dir, 0, "apply", "--auto-approve")
	return dir
}

func agentsModel() *model {
	toggle := toolCall{"e_toggle-simulated-logging", "{}"}
	return &model{calls: []toolCall{toggle, toggle, {"e_get-env", "{}"}, {"s_erase", "{}"}}}
}

func checkAgent(t *testing.T, project string, m *model) {
	t.Helper()
	if offered := strings.Join(m.offered, " "); strings.Contains(offered, "e_echo") {
		t.Errorf("a tool that is not allowed was offered: %s", offered)
	}
	expect(t, m.results[0], `Started simulated`)
	expect(t, m.results[1], `Stopped simulated`)
	expect(t, m.results[2], `API_TOKEN[\\": ]+\$\{env:UPSTREAM_TOKEN\}`)
	expect(t, m.results[3], `nobody to ask|was declined`) // unattended, none can say yes
	if logged(t, project, "tools/call")() {
		t.Error("a call that nobody confirmed reached the server")
	}
}

func TestRealAgents(t *testing.T) {
	if ranOnLoopbackAlone(t) {
		return
	}
	for _, a := range realAgents() {
		t.Run("stdio/"+a.name, func(t *testing.T) {
			project := agentsProject(t)
			run(t, project, 0, "connect", "--auto-approve", a.file)
			m := agentsModel()
			a.run(t, project, m, "UPSTREAM_TOKEN="+upstreamToken)
			checkAgent(t, project, m)
		})
	}

	// All three use one gateway at once. Each has switched something on before any switches it off.
	t.Run("http", func(t *testing.T) {
		project := agentsProject(t)
		const token = "dummy-gateway-token-0123456789"
		t.Setenv("MCPCTL_SERVE_TOKEN", token)
		url := serveHTTP(t, project).url
		var switchedOn, finished sync.WaitGroup
		switchedOn.Add(len(realAgents()))
		for _, a := range realAgents() {
			run(t, project, 0, "connect", "--auto-approve", "--url", url, "--token-env", "GATEWAY_TOKEN", a.file)
			arrive := sync.OnceFunc(switchedOn.Done)
			m := agentsModel()
			m.before = func(step int) {
				if step == 1 {
					arrive()
					switchedOn.Wait()
				}
			}
			finished.Go(func() {
				defer arrive() // one that fails does not keep the others waiting
				a.run(t, project, m, "GATEWAY_TOKEN="+token)
				checkAgent(t, project, m)
			})
		}
		finished.Wait()
	})
}
