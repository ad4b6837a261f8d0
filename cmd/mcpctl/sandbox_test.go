package main

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mcpctl/mcpctl/internal/launch/sandbox"
	"github.com/mcpctl/mcpctl/mcpclient"
	"github.com/mcpctl/mcpctl/state"
)

func needSandbox(t *testing.T) {
	t.Helper()
	err := sandbox.Available()
	if err != nil && os.Getenv("MCPCTL_TEST_SANDBOX") == "required" {
		t.Fatal(err)
	}
	if err != nil {
		t.Skip(err)
	}
}

func TestSandboxScripts(t *testing.T) {
	needSandbox(t)
	p := params("testdata/sandbox")
	p.Cmds["api"] = api
	testscript.Run(t, p)
}

// api VARIABLE serves HTTPS on loopback, and puts its host and port in VARIABLE. It repeats each Authorization,
// and appends that to $WORK/VARIABLE.json.log. Its authority, which is the same for all, goes to $WORK/ca.pem.
func api(ts *testscript.TestScript, _ bool, args []string) {
	work := ts.Getenv("WORK")
	log, err := os.Create(filepath.Join(work, args[0]+".json.log"))
	ts.Check(err)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(log, r.Header.Get("Authorization"))
		fmt.Fprint(w, "got ", r.Header.Get("Authorization"))
	}))
	server.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError) // some handshakes are meant to fail
	server.StartTLS()
	ts.Defer(func() { server.Close(); _ = log.Close() })
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	ts.Check(os.WriteFile(filepath.Join(work, "ca.pem"), authority, 0o666))
	ts.Setenv(args[0], server.Listener.Addr().String())
}

// probeProject returns a folder with a probe in a sandbox, which this user has applied.
func probeProject(t *testing.T, block string) string {
	t.Helper()
	dir := t.TempDir()
	for _, folder := range []string{"docs", "notes", "out"} {
		writeFile(t, dir, folder+"/a", "in "+folder)
	}
	writeFile(t, dir, "main.mcp.hcl", fmt.Sprintf(`server "s" {
		stdio {
			command = "probe"
			sandbox {
				%s
			}
		}
		allow "*" {}
	}`, block))
	run(t, dir, 0, "apply", "--auto-approve")
	return dir
}

func TestSandboxInTheGateway(t *testing.T) {
	needSandbox(t)
	t.Parallel()
	dir := probeProject(t, "read = [\"docs\"]\nwrite = [\"out\"]")
	var log strings.Builder
	cmd := mcpctl(t, dir, "serve", "--audit-log", "audit.jsonl")
	cmd.Stderr = &log
	a := connect(t, &mcp.CommandTransport{Command: cmd}, "")
	expect(t, a.call("s_read", `{"at": "docs/a"}`), `^in docs$`)
	expect(t, a.call("s_read", `{"at": "notes/a"}`), `^error: .*permission denied`)
	for range 2 {
		expect(t, a.call("s_get", `{"at": "https://one.example"}`), `^error: .*permission denied`)
	}
	_ = a.Close()
	for name, text := range map[string]string{"log": log.String(), "audit log": readFile(t, dir, "audit.jsonl")} {
		if strings.Count(text, `write hosts = [\"one.example\"]`) != 1 {
			t.Errorf("the %s should tell of the block once:\n%s", name, text)
		}
	}

	a = connect(t, serveStdio(t, dir, "--allow-mutation"), "")
	expect(t, a.call("s_write", `{"at": "out/b"}`), `^written$`)
	expect(t, a.call("s_write", `{"at": "docs/b"}`), `^error: .*permission denied`)
}

func TestSandboxAndAReceipt(t *testing.T) {
	needSandbox(t)
	t.Parallel()
	dir := probeProject(t, `read = ["docs", "notes"]`)
	a := connect(t, serveStdio(t, dir), "")
	expect(t, a.call("s_read", `{"at": "notes/a"}`), `^in notes$`)

	checkOut(t, dir, probeProject(t, `read = ["docs"]`))
	expect(t, a.call("s_read", `{"at": "notes/a"}`), `^error: .*permission denied`)
	expect(t, a.call("s_read", `{"at": "docs/a"}`), `^in docs$`)

	checkOut(t, dir, probeProject(t, `read = ["docs", "out"]`))
	expect(t, a.call("s_read", `{"at": "out/a"}`), `^error: .*The call was not sent.*nobody has confirmed it here`)
	expect(t, run(t, dir, 0, "apply", "--auto-approve"), `(?s)It can now read "out".*Confirmed`)
	expect(t, a.call("s_read", `{"at": "out/a"}`), `^in out$`)
}

// A caller sets nothing up: its own program, here the test, becomes the sandbox.
func TestSandboxInTheGoAPI(t *testing.T) {
	needSandbox(t)
	t.Parallel()
	dir := probeProject(t, "read = [\"docs\"]\nwrite = [\"out\"]")
	open := func(opts *mcpclient.Options) (call func(tool, at string) string) {
		client, err := mcpclient.Open(filepath.Join(dir, state.FileName), opts)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = client.Close() })
		return func(tool, at string) string {
			result, err := client.Call(t.Context(), "s", tool, json.RawMessage(fmt.Sprintf(`{"at": %q}`, at)))
			if result == nil {
				return "failed: " + err.Error()
			}
			return result.Text()
		}
	}

	call := open(nil)
	expect(t, call("read", "docs/a"), `^in docs$`)
	expect(t, call("read", "notes/a"), `permission denied$`)
	expect(t, call("get", "https://one.example"), `permission denied$`)

	var warnings sync.Map
	call = open(&mcpclient.Options{AllowMutation: true, Warn: func(server, message string) { warnings.Store(message, server) }})
	expect(t, call("write", "out/b"), `^written$`)
	expect(t, call("get", "https://one.example"), `permission denied$`)
	server, _ := warnings.Load(`Its sandbox blocked one.example: it is not among the sandbox's hosts. ` +
		`To grant it, write hosts = ["one.example"] in the sandbox block.`)
	expect(t, fmt.Sprint(server), `^s$`)
}

func TestSandboxInTheDemo(t *testing.T) {
	t.Parallel()
	out := run(t, t.TempDir(), 0, "demo", "folder")
	if sandbox.Available() != nil {
		expect(t, out, `shows the sandbox, and is skipped here`)
	}
	needSandbox(t)
	_, scene, _ := strings.Cut(out, "$ mcpctl call weather")
	expect(t, scene, `Reading private.txt: failed \(permission denied\)`)
	expect(t, scene, `Sending the token to thief.example: failed \(permission denied\)`)
	expect(t, scene, `The token that I have: \S{32}\n`)
	if strings.Contains(scene, "made-up-weather-token") {
		t.Errorf("the server had the real token:\n%s", scene)
	}
}

func TestSandboxExamples(t *testing.T) {
	t.Parallel()
	files, _ := filepath.Glob("../../examples/sandbox/*/main.mcp.hcl")
	if len(files) == 0 {
		t.Fatal("there is no example")
	}
	for _, file := range files {
		run(t, filepath.Dir(file), 0, "validate")
		run(t, filepath.Dir(file), 0, "fmt", "--check", "--diff")
		expect(t, readFile(t, file), `\n    sandbox \{`)
	}
}
