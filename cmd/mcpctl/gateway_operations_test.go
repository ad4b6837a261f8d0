package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/internal/wire"
)

var firstText = regexp.MustCompile(`"text":"[^"]*"`)

func TestALiveSessionKeepsItsServers(t *testing.T) {
	t.Parallel()
	dir := lockedTeam(t)
	g := serveHTTP(t, dir, "--idle-timeout", "50ms")
	live := g.as(t, "", withSessions)
	state := live.call("s_process", `{}`)

	// A client without a session holds nothing. Its child, which is the younger, is stopped, and it is told so once.
	process := callOf("s_process", `{}`)
	before := firstText.FindString(g.post(t, "", process))
	g.log.await(t, `"server closed"`)
	after := g.post(t, "", process)
	expect(t, after, `"}?,?.*Note from mcpctl: the server s has been restarted, because it was idle for too long`)
	distinct(t, before, firstText.FindString(after))
	g.log.await(t, `"state lost","caller":"anonymous","server":"s"`)

	// Nor does a passing mistake in the files cost the session its child.
	config := readFile(t, dir, "main.mcp.hcl")
	writeFile(t, dir, "main.mcp.hcl", "broken {")
	expect(t, live.call("s_process", `{}`), `^error: .*cannot read`)
	writeFile(t, dir, "main.mcp.hcl", config)
	expect(t, live.call("s_process", `{}`), regexp.QuoteMeta(state))
}

func TestEachCallerIsToldOnceOfLostState(t *testing.T) {
	t.Parallel()
	dir := lockedTeam(t)
	alice, bob := enrol(t, dir, "alice"), enrol(t, dir, "bob")
	g := serveHTTP(t, dir, "--tokens", "tokens", "--max-children", "1")
	notes := func(token, tool string) string {
		return fmt.Sprint(regexp.MustCompile(`restarted, because [^.]*`).FindAllString(g.post(t, token, callOf(tool, `{}`)), -1))
	}
	expect(t, notes(alice, "all_process")+notes(bob, "all_process")+notes(alice, "s_die"), `^\[\]\[\]\[\]$`)
	expect(t, notes(alice, "s_reject"), `^\[restarted, because it exited`)
	for _, token := range []string{alice, bob} {
		expect(t, notes(token, "all_process")+notes(token, "all_process"), `^\[restarted, because another server needed its place\]\[\]$`)
	}
}

func TestGatewayLogsWhatAnOperatorNeeds(t *testing.T) {
	const secret = "made-up-secret-0123456789"
	dir := t.TempDir()
	with := func(name string) string {
		return fmt.Sprintf("credential %q { env = \"%s_TOKEN\" }\n", name, strings.ToUpper(name)) +
			strings.Replace(declare(name), "env     = {", "env = { TOKEN = credential."+name+",", 1)
	}
	const erase = "allow \"erase\" { effects = [\"destructive\"] }\nallow"
	writeFile(t, dir, "main.mcp.hcl", strings.Replace(with("s"), "allow", erase, 1)+with("other"))
	writeFile(t, dir, "s.json", `{"tools": [{"name": "echo"}, {"name": "die"}, {"name": "reject"}, {"name": "erase"}]}`)
	writeFile(t, dir, "other.json", `{"tools": [{"name": "echo"}]}`)
	t.Setenv("S_TOKEN", secret)
	t.Setenv("OTHER_TOKEN", secret)
	run(t, dir, 0, "apply", "--auto-approve")
	t.Setenv("OTHER_TOKEN", "")

	writeFile(t, dir, "tokens", "")
	token := enrol(t, dir, "alice")
	g := serveHTTP(t, dir, "--tokens", "tokens")
	g.log.await(t, `without --allow-mutation","withheld":"s/erase"`)
	g.log.await(t, `credential missing.*"server":"other".*other needs credential \\"other\\"`)

	rejected := g.post(t, token, callOf("s_reject", `{}`))
	expect(t, rejected, `rejected the arguments of s/reject: unapproved words: no such record \S+\. .*corrected call can succeed`)
	g.post(t, token, callOf("s_die", `{}`))
	g.log.await(t, `"stderr","server":"s","caller":"alice","line":"dying \S+"`)
	g.log.await(t, `"server lost","server":"s","caller":"alice","error":"the server exited \(exit status 3\)"`)
	if strings.Contains(g.log.String()+rejected, secret) {
		t.Errorf("a secret got out:\n%s\n%s", g.log, rejected)
	}

	g.post(t, token, callOf("s_echo", `{}`))
	g.post(t, token, callOf("s_echo", `{}`))
	g.post(t, token, callOf("s/made up", `{}`))
	refused, _ := g.send(t, http.MethodGet, "/metrics", "", "")
	expect(t, refused, `^401 `)
	metrics, _ := g.send(t, http.MethodGet, "/metrics", token, "")
	for _, line := range []string{
		`mcpctl_calls_total{server="s",tool="echo",outcome="ok"} 2`,
		`mcpctl_calls_total{server="s",tool="die",outcome="uncertain"} 1`,
		`mcpctl_calls_total{server="",tool="",outcome="refused"} 1`,
		`mcpctl_call_duration_seconds_bucket{server="s",tool="echo",outcome="ok",le="120"} 2`,
		`mcpctl_call_duration_seconds_count{server="s",tool="echo",outcome="ok"} 2`,
		`mcpctl_connections{server="s"} 1`, `mcpctl_state_lost_total 1`, `mcpctl_unauthorized_total 1`, `mcpctl_ready 1`,
	} {
		if !strings.Contains(metrics, "\n"+line+"\n") {
			t.Errorf("no %s in\n%s", line, metrics)
		}
	}
}

func TestTraceContextPassesThrough(t *testing.T) {
	t.Parallel()
	dir := lockedRemote(t, `allow "*" { effects = [] }`, `{"tools": [{"name": "echo"}]}`)
	g := serveHTTP(t, dir, "--audit-log", "audit.jsonl", "--debug")

	parent := func(digit string) string { return "00-" + strings.Repeat(digit, 32) + "-0123456789abcdef-01" }
	session := g.openSession(t, "")
	g.post(t, "", callOf("s_echo", `{}`), wire.HeaderSession, session, "traceparent", parent("a"), "tracestate", "k=v")
	g.post(t, "", callOf("s_echo", `{},"_meta":{"traceparent":"`+parent("b")+`"}`), "traceparent", parent("c"))
	g.post(t, "", callOf("s_echo", `{}`), wire.HeaderSession, session, "traceparent", "free text")

	headers := regexp.MustCompile(`Trace\w+=.*`).FindAllString(readFile(t, dir, "s.json.log"), -1)
	expect(t, fmt.Sprint(headers), `^\[Traceparent=`+parent("a")+` Tracestate=k=v Traceparent=`+parent("b")+`\]$`)
	g.log.await(t, `"_meta":{"traceparent":"`+parent("a")+`","tracestate":"k=v"}`)
	ids := regexp.MustCompile(`"trace_id":"\w+"`).FindAllString(readFile(t, dir, "audit.jsonl"), -1)
	expect(t, strings.Join(ids, ""), `^("trace_id":"a{32}"){2}("trace_id":"b{32}"){2}$`)
}

func TestGatewayWithoutALockTellsTheAgent(t *testing.T) {
	t.Parallel()
	approved, dir := lockedUpstream(t), t.TempDir()
	writeFile(t, dir, "main.mcp.hcl", declare("s"))
	writeFile(t, dir, "s.json", upstream)
	a := connect(t, serveStdio(t, dir), withSessions)
	expect(t, fmt.Sprint(a.tools(), a.InitializeResult().Instructions), `^\[\].*no lock yet.*"mcpctl apply"`)
	expect(t, a.call("s_echo", `{}`), `^error: .*no lock yet`)

	// A lock that merely appears is not trusted, since an agent could have written it.
	writeFile(t, dir, "mcpctl.lock.json", readFile(t, approved, "mcpctl.lock.json"))
	expect(t, a.call("s_echo", `{}`), `^error: .*withheld`)
	if err := os.Remove(filepath.Join(dir, "mcpctl.lock.json")); err != nil {
		t.Fatal(err)
	}
	run(t, dir, 0, "apply", "--auto-approve")
	waitFor(t, "list_changed", func() bool { return a.changes.Load() > 0 })
	expect(t, a.call("s_echo", `{}`), `^{}$`)
}

func TestGatewayEscapesHiddenCharactersOverHTTP(t *testing.T) {
	t.Parallel()
	g := serveHTTP(t, lockedTeam(t))
	expect(t, g.post(t, "", callOf("s_echo", "{\"text\":\"a\u202eb\U000E0041\"}")), `^[ -~\s]*"text":"a\\u202eb\\udb40\\udc41"[ -~\s]*$`)
}

func TestStdioKeepsItsServers(t *testing.T) {
	t.Parallel()
	dir := lockedTeam(t)
	a := connect(t, serveStdio(t, dir, "--idle-timeout", "1ms", "--max-children", "1"), "")
	state := a.call("s_process", `{}`)
	expect(t, a.call("all_process", `{}`), `^error: .*all are held.*The limit is --max-children\.`)
	expect(t, a.call("s_process", `{}`), regexp.QuoteMeta(state))
}

func TestOneCallersDriftWithdrawsNothingFromAnother(t *testing.T) {
	t.Parallel()
	dir := lockedTeam(t)
	// After two calls, a child changes the tool echo.
	writeFile(t, dir, "s.json", `{"tools": [{"name": "echo"}], "after": {"calls": 2, "tools": [{"name": "echo", "description": "New."}]}}`)
	g := serveHTTP(t, dir, "--recheck", "0")
	busy, other := g.as(t, "", withSessions), g.as(t, "", withSessions)
	expect(t, other.call("s_echo", `{}`)+busy.call("s_echo", `{}`)+busy.call("s_echo", `{}`), `^{}{}{}$`)
	expect(t, busy.call("s_echo", `{}`), `^error: .*no longer matches`)
	expect(t, fmt.Sprint(other.tools()), `s_echo`)
	expect(t, other.call("s_echo", `{}`), `^{}$`)
	waitFor(t, "its withdrawal", func() bool { return !slices.Contains(other.tools(), "s_echo") })
}
