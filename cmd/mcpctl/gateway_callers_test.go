package main

import (
	"bytes"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/internal/wire"
)

const withSessions = "2025-11-25"

// lockedTeam locks the server s, of which each caller gets its own, and the shared server all.
// What the tool process returns stands for a server's state: it starts with the process id.
func lockedTeam(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	const tools = `{"tools": [{"name": "echo"}, {"name": "process"}, {"name": "deploy"}, {"name": "die"}, {"name": "reject"}]}`
	const deploy = "allow \"deploy\" {\neffects = []\ngroups = [\"platform\"]\n}"
	writeFile(t, dir, "main.mcp.hcl", declareWith("s", deploy)+declareWith("all", "shared = true"))
	writeFile(t, dir, "s.json", tools)
	writeFile(t, dir, "all.json", `{"tools": [{"name": "process"}]}`)
	writeFile(t, dir, "tokens", "")
	run(t, dir, 0, "apply", "--auto-approve")
	writeFile(t, dir, "s.json.log", "")
	return dir
}

// enrol adds a caller to the file "tokens" as the manual says, and returns its token.
func enrol(t *testing.T, dir string, nameAndGroups ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := mcpctl(t, dir, append([]string{"token"}, nameAndGroups...)...)
	cmd.Stderr = &stderr
	line, err := cmd.Output()
	token := regexp.MustCompile(`(?m)^mcpctl_\w{52}$`).FindString(stderr.String())
	if err != nil || token == "" || bytes.Contains(line, []byte(token)) {
		t.Fatalf("%v\n%s%s", err, line, &stderr)
	}
	writeFile(t, dir, "tokens", readFile(t, dir, "tokens")+string(line))
	return token
}

// distinct fails unless each of the states is that of another process.
func distinct(t *testing.T, states ...string) {
	t.Helper()
	for _, state := range states {
		expect(t, state, `\d+ .*\[\]`)
	}
	if len(slices.Compact(slices.Sorted(slices.Values(states)))) != len(states) {
		t.Errorf("a process was shared: %q", states)
	}
}

func TestCallersDoNotShareAConnection(t *testing.T) {
	t.Parallel()
	dir := lockedTeam(t)
	alice, bob := enrol(t, dir, "alice"), enrol(t, dir, "bob")
	g := serveHTTP(t, dir, "--tokens", "tokens")
	agents := []*agent{
		g.as(t, alice, withSessions), g.as(t, alice, withSessions), g.as(t, alice, wire.Stateless),
		g.as(t, bob, withSessions), g.as(t, bob, wire.Stateless),
	}
	var own, shared []string
	for _, a := range agents {
		own = append(own, a.call("s_process", `{}`))
		shared = append(shared, a.call("all_process", `{}`))
	}
	distinct(t, append(own, shared[0])...)
	for i, a := range agents {
		expect(t, a.call("s_process", `{}`)+shared[i], "^"+regexp.QuoteMeta(own[i]+shared[0])+"$")
	}

	// The end of a session stops its own child, and no other.
	_ = agents[0].Close()
	waitFor(t, "the child's end", logged(t, dir, "end of input"))
	expect(t, agents[1].call("s_process", `{}`)+agents[1].call("all_process", `{}`), regexp.QuoteMeta(own[1]+shared[0]))
}

func TestClientsWithOneTokenAreToldApart(t *testing.T) {
	const token = "0123456789abcdef"
	t.Setenv("MCPCTL_SERVE_TOKEN", token)
	g := serveHTTP(t, lockedTeam(t), "--behind-proxy")
	state := func(client, forwardedFor string) string {
		body := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"s_process","_meta":{` +
			`"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{},` +
			`"io.modelcontextprotocol/clientInfo":{"name":"` + client + `","version":"1"}}}}`
		return g.post(t, token, body, wire.HeaderVersion, wire.Stateless, wire.HeaderMethod, "tools/call",
			wire.HeaderName, "s_process", "X-Forwarded-For", forwardedFor)
	}
	first := state("a", "192.0.2.1")
	distinct(t, first, state("b", "192.0.2.1"), state("a", "192.0.2.1, 192.0.2.2"))
	expect(t, state("a", "192.0.2.9, 192.0.2.1"), regexp.QuoteMeta(first))
	// What tells such a client apart is not a session that another could name.
	expect(t, g.post(t, token, callOf("s_process", `{}`), wire.HeaderSession, "192.0.2.1 a"), `^404 `)
}

func TestSessionsAndArtifactsBelongToTheirCaller(t *testing.T) {
	t.Parallel()
	dir := lockedTeam(t)
	alice, bob := enrol(t, dir, "alice"), enrol(t, dir, "bob")
	g := serveHTTP(t, dir, "--tokens", "tokens", "--artifacts")
	session := g.openSession(t, alice)
	long := g.post(t, alice, callOf("s_echo", `{"text":"`+strings.Repeat("x", 2000)+`"}`), wire.HeaderSession, session)
	fetch := callOf("mcpctl_artifact", `{"reference":"`+regexp.MustCompile(`artifact:\w+`).FindString(long)+`"}`)

	expect(t, g.post(t, bob, fetch), `no such reference`)
	expect(t, g.post(t, alice, fetch, wire.HeaderSession, g.openSession(t, alice)), `no such reference`)
	expect(t, g.post(t, bob, fetch, wire.HeaderSession, session), `^404 `)
	ended, _ := g.send(t, http.MethodDelete, "/mcp", bob, "", wire.HeaderSession, session)
	expect(t, ended, `^404 `)
	expect(t, g.post(t, alice, fetch, wire.HeaderSession, session), `x{999}x{999}`)

	ended, _ = g.send(t, http.MethodDelete, "/mcp", alice, "", wire.HeaderSession, session)
	expect(t, ended+g.post(t, alice, fetch, wire.HeaderSession, session), `^204 404 `)
}

func TestGroupsAndTokensFollowTheirFile(t *testing.T) {
	t.Parallel()
	dir := lockedTeam(t)
	alice, bob := enrol(t, dir, "alice", "staff", "platform"), enrol(t, dir, "bob", "staff")
	g := serveHTTP(t, dir, "--tokens", "tokens", "--audit-log", "audit.jsonl")
	for _, revision := range []string{withSessions, wire.Stateless} {
		member, other := g.as(t, alice, revision), g.as(t, bob, revision)
		expect(t, fmt.Sprint(member.tools(), other.tools()), `^\[all_process s_deploy s_die .*\] \[all_process s_die `)
		expect(t, member.call("s_deploy", `{"by":"alice"}`), `^{"by":"alice"}$`)
		expect(t, other.call("s_deploy", `{"by":"bob"}`), `^error: .*not for any of this caller's groups.*not sent`)
	}
	if logged(t, dir, "bob")() {
		t.Error("a call from outside the groups reached the server")
	}
	audit := readFile(t, dir, "audit.jsonl")
	expect(t, audit, `"address":"s/deploy".*"outcome":"ok".*"caller":"alice","client":"agent","host":"127.0.0.1"`)
	expect(t, audit, `"address":"s/deploy".*"outcome":"refused".*"caller":"bob","client":"agent","host":"127.0.0.1"`)

	// A session does not keep the groups that it began with.
	member, tokens := g.as(t, alice, withSessions), readFile(t, dir, "tokens")
	writeFile(t, dir, "tokens", strings.Replace(tokens, " platform", "", 1))
	expect(t, member.call("s_deploy", `{}`), `^error: .*groups`)
	waitFor(t, "list_changed", func() bool { return member.changes.Load() > 0 })

	_, withoutAlice, _ := strings.Cut(tokens, "\n")
	writeFile(t, dir, "tokens", withoutAlice)
	echo := callOf("s_echo", `{}`)
	expect(t, g.post(t, alice, echo)+g.post(t, "", echo)+g.post(t, bob, echo), `(?s)^401 .*401 .*200 `)
	writeFile(t, dir, "tokens", withoutAlice+"carol "+alice+"\n")
	expect(t, g.post(t, bob, echo), `^503 `)
	g.log.await(t, `tokens: line 2: a line is NAME sha256:HEX`)
	if strings.Contains(g.log.String(), alice) {
		t.Errorf("a token is in the log:\n%s", g.log)
	}
}

func TestGroupsWithoutNamedCallers(t *testing.T) {
	t.Parallel()
	dir := lockedTeam(t)
	g := serveHTTP(t, dir)
	g.log.await(t, `nobody can call these tools","tools":"s/deploy"`)
	expect(t, g.post(t, "", callOf("s_deploy", `{}`)), `not for any of this caller's groups`)

	stdio := mcpctl(t, dir, "serve")
	stdio.Stdin = strings.NewReader(initialize + "\n" + callOf("s_deploy", `{"n":1}`) + "\n")
	out, _ := stdio.CombinedOutput()
	expect(t, string(out), `(?s)groups have no effect on stdio.*"structuredContent":{"n":1}`)
}

func TestOneCallerCannotStarveTheRest(t *testing.T) {
	t.Parallel()
	dir := lockedTeam(t)
	alice, bob := enrol(t, dir, "alice"), enrol(t, dir, "bob")
	g := serveHTTP(t, dir, "--tokens", "tokens", "--max-children", "2", "--max-sessions", "2")
	first, second := g.as(t, alice, withSessions), g.as(t, alice, withSessions)
	state := first.call("s_process", `{}`)
	expect(t, second.call("s_process", `{}`), `^error: .*as many children as one may.*not sent.*--max-children-per-caller`)
	expect(t, g.post(t, alice, initialize), `as many sessions in use as --max-sessions`)

	distinct(t, state, g.as(t, bob, withSessions).call("s_process", `{}`))
	expect(t, first.call("s_process", `{}`), regexp.QuoteMeta(state))
	_ = first.Close()
	distinct(t, state, second.call("s_process", `{}`))
}
