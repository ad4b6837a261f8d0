package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

func refusing(tool string) string {
	return fmt.Sprintf("check \"tool\" \"c\" {\ncondition = tool.name != %q\nerror_message = \"No.\"\n}\n", tool)
}

// A catalog is a bare repository, with a clone to push from.
type catalog struct {
	t             *testing.T
	clone, origin string
}

func newCatalog(t *testing.T) catalog {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("it needs git")
	}
	c := catalog{t, t.TempDir(), t.TempDir()}
	c.git("init", "-q", "--bare", "-b", "main", c.origin)
	c.git("init", "-q", "-b", "main")
	writeFile(t, c.clone, "s.json", upstream)
	writeFile(t, c.clone, ".gitignore", "*.log")
	writeFile(t, c.clone, "policy/p.mcp.hcl", refusing("hang"))
	c.push(declare("s"))
	return c
}

func (c catalog) git(args ...string) {
	c.t.Helper()
	identity := []string{"-C", c.clone, "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"}
	if out, err := exec.Command("git", append(identity, args...)...).CombinedOutput(); err != nil {
		c.t.Fatalf("git %s: %v\n%s", args, err, out)
	}
}

func (c catalog) push(config string) {
	c.t.Helper()
	writeFile(c.t, c.clone, "main.mcp.hcl", config)
	run(c.t, c.clone, 0, "apply", "--auto-approve")
	c.git("add", ".")
	c.git("commit", "-qm", "change")
	c.git("push", "-q", c.origin, "main")
}

// gateway serves the catalog in a folder of its own, as on a machine with that cache.
func (c catalog) gateway(cache, every string) *agent {
	cmd := mcpctl(c.t, c.t.TempDir(), "serve", "--fetch-every", every,
		"--config", "git::"+c.origin+"?ref=main", "--policy", "git::"+c.origin+"//policy")
	cmd.Env = append(cmd.Env, "MCPCTL_CACHE_DIR="+cache)
	return connect(c.t, &mcp.CommandTransport{Command: cmd}, "")
}

func waitForTools(t *testing.T, want string, agents ...*agent) {
	t.Helper()
	for _, a := range agents {
		waitFor(t, want, func() bool { return fmt.Sprint(a.tools()) == want })
	}
}

func TestOnePushReachesEveryGateway(t *testing.T) {
	t.Parallel()
	c := newCatalog(t)
	// The last one never fetches, and shares a cache with one that does.
	shared := t.TempDir()
	agents := []*agent{c.gateway(t.TempDir(), "200ms"), c.gateway(shared, "200ms"), c.gateway(shared, "1h")}
	for _, a := range agents {
		expect(t, a.call("s_echo", `{}`), `^{}$`)
		expect(t, a.call("s_hang", `{}`), `^error: .*s/hang is refused`)
	}

	c.push(denying("echo"))
	waitForTools(t, "[s_break s_progress s_sleep]", agents...)
	for _, a := range agents {
		expect(t, a.call("s_echo", `{}`), `^error: .*deny matches`)
		waitFor(t, "list_changed", func() bool { return a.changes.Load() > 0 })
	}

	// What is pushed has been reviewed, so it may widen too. A policy is followed in the same way.
	writeFile(t, c.clone, "policy/p.mcp.hcl", refusing("break"))
	c.push(declare("s"))
	waitForTools(t, "[s_echo s_hang s_progress s_sleep]", agents...)
}

func TestAGatewayStopsServingAnOldCopy(t *testing.T) {
	t.Parallel()
	c := newCatalog(t)
	cache := t.TempDir()
	_ = c.gateway(cache, "1h").Close()
	if err := os.Rename(filepath.Join(c.origin, "HEAD"), filepath.Join(c.origin, "away")); err != nil {
		t.Fatal(err)
	}
	stamps, _ := filepath.Glob(filepath.Join(cache, "git", "*", "checked"))
	const left = 5 * time.Second
	for _, name := range stamps {
		writeFile(t, filepath.Dir(name), "checked", time.Now().Add(left-24*time.Hour).Format(time.RFC3339Nano))
	}
	a := c.gateway(cache, "200ms")
	waitFor(t, "the copy to expire", func() bool { return strings.HasPrefix(a.call("s_echo", `{}`), "error") })

	if err := os.Rename(filepath.Join(c.origin, "away"), filepath.Join(c.origin, "HEAD")); err != nil {
		t.Fatal(err)
	}
	waitFor(t, "the source to serve again", func() bool { return a.call("s_echo", `{}`) == "{}" })
}

func TestAGatewayFollowsItsChecks(t *testing.T) {
	t.Parallel()
	dir, policy := lockedUpstream(t), t.TempDir()
	writeFile(t, policy, "a.mcp.hcl", refusing("hang"))
	a := connect(t, serveStdio(t, dir, "--policy", policy), "")
	expect(t, a.call("s_echo", `{}`), `^{}$`)

	writeFile(t, dir, "checks.mcp.hcl", refusing("echo"))
	expect(t, a.call("s_echo", `{}`), `^error: .*s/echo is refused`)
	writeFile(t, policy, "a.mcp.hcl", refusing("sleep"))
	expect(t, fmt.Sprint(a.tools()), `^\[s_break s_hang s_progress\]$`)

	// Without its policy it serves nothing.
	if err := os.Remove(filepath.Join(policy, "a.mcp.hcl")); err != nil {
		t.Fatal(err)
	}
	expect(t, a.call("s_progress", `{}`), `^error: `)
}

// Each server but the first two breaks one rule of the example.
func TestExamplePolicy(t *testing.T) {
	t.Parallel()
	child := func(edit func(*state.Server)) *state.Server {
		s := &state.Server{
			Launch: state.Launch{Stdio: &state.Stdio{
				Command: "npx", Env: map[string]state.Template{"T": "${env:T}"}, Sandbox: new(state.Sandbox),
			}},
			Pins:      state.Pins{Package: state.Package{Spec: "p", Name: "@modelcontextprotocol/server-memory", Version: "1"}},
			Options:   state.Options{Owner: "platform"},
			Allowlist: state.Allowlist{Allow: map[string]state.Allow{"t": {Effects: []state.Effect{}}}},
			Policies:  map[string]state.Policy{"t": {Timeout: state.Duration(time.Second), MaxOutput: 1}},
			Catalog:   state.Catalog{Tools: state.Definitions{"t": []byte(`{"name": "t"}`)}},
		}
		edit(s)
		return s
	}
	remote := func(url state.Template) *state.Server {
		return child(func(s *state.Server) {
			s.Launch, s.Pins = state.Launch{HTTP: &state.Endpoint{URL: url}}, state.Pins{}
		})
	}
	lock := state.Lock{Servers: map[string]*state.Server{
		"child": child(func(*state.Server) {}), "remote": remote("https://mcp.example.com/"),
		"effects_are_declared": child(func(s *state.Server) { s.Allowlist.Allow["t"] = state.Allow{} }),
		"destructive_tools_have_a_reason": child(func(s *state.Server) {
			s.Catalog.Tools["t"] = []byte(`{"name": "t", "annotations": {"destructiveHint": true}}`)
		}),
		"servers_have_an_owner": child(func(s *state.Server) { s.Options.Owner = "" }),
		"code_is_pinned": child(func(s *state.Server) {
			s.Launch.Stdio.Command, s.Pins = "./bin/tickets-mcp", state.Pins{}
		}),
		"credentials_are_sandboxed.none":     child(func(s *state.Server) { s.Launch.Stdio.Sandbox = nil }),
		"credentials_are_sandboxed.optional": child(func(s *state.Server) { s.Launch.Stdio.Sandbox.Optional = true }),
		"only_these_packages":                child(func(s *state.Server) { s.Pins.Package.Name = "other" }),
		"packages_run_as_published.env":      child(func(s *state.Server) { s.Launch.Stdio.Env["NODE_OPTIONS"] = "-r ./x" }),
		"packages_run_as_published.registry": child(func(s *state.Server) {
			s.Launch.Stdio.Env["npm_config_registry"] = "https://other.example"
		}),
		"packages_run_as_published.launcher": child(func(s *state.Server) { s.Launch.Stdio.Command = "/opt/x/npx" }),
		"packages_run_as_published.with": child(func(s *state.Server) {
			s.Launch.Stdio.Command, s.Launch.Stdio.Args = "uvx", []state.Template{"--with=other", "p"}
		}),
		"servers_ask_only_people": child(func(s *state.Server) { s.Launch.Forward = []state.Input{state.Roots} }),
		"only_these_hosts":        remote("https://notexample.com/"),
	}}
	dir := t.TempDir()
	writeFile(t, dir, state.FileName, string(lock.Encode()))
	writeFile(t, dir, "main.mcp.hcl", "")
	writeFile(t, dir, "policy.hcl", readFile(t, "../../examples/policy/company.mcp.hcl"))
	args := []string{"plan", "--json", "--policy", "policy.hcl"}
	for _, address := range lock.Addresses() {
		args = append(args, "--exclude", address)
	}
	var result plan.Plan
	if err := json.Unmarshal([]byte(run(t, dir, 3, args...)), &result); err != nil {
		t.Fatal(err)
	}
	failing := []string{"child", "remote"}
	for _, f := range result.Checks {
		failing = append(failing, f.Server)
		if !strings.HasPrefix(f.Server, f.Check) || strings.Contains(f.Message, "worked out") {
			t.Errorf("unexpected: %v", f)
		}
	}
	slices.Sort(failing)
	if !slices.Equal(failing, lock.Addresses()) {
		t.Errorf("only these are accounted for: %s", failing)
	}
}
