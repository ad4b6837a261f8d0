package main

import (
	"bytes"
	"context"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpctl/mcpctl/internal/dev/testserver"
)

const upstream = `{"instructions": "Be brief.", "tools": [{"name": "echo", "description": "Echoes."},
	{"name": "sleep"}, {"name": "hang"}, {"name": "progress"}, {"name": "break"}]}`

func lockedUpstream(t *testing.T) string {
	t.Helper()
	return lockedServer(t, "", upstream)
}

// lockedServer returns a project that has locked the server s, with terms added to its block.
func lockedServer(t *testing.T, terms, script string) string {
	t.Helper()
	dir := t.TempDir()
	writeFile(t, dir, "main.mcp.hcl", strings.Replace(declare("s"), "allow", terms+"allow", 1))
	writeFile(t, dir, "s.json", script)
	run(t, dir, 0, "apply", "--auto-approve")
	writeFile(t, dir, "s.json.log", "")
	return dir
}

// An agent is the SDK's client. It keeps all that it was sent.
type agent struct {
	*mcp.ClientSession
	t                 *testing.T
	changes, progress atomic.Int32

	mu   sync.Mutex
	wire bytes.Buffer
}

func (a *agent) Write(p []byte) (int, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.wire.Write(p)
}

func connect(t *testing.T, transport mcp.Transport, revision string) *agent {
	t.Helper()
	a := &agent{t: t}
	client := mcp.NewClient(&mcp.Implementation{Name: "agent"}, &mcp.ClientOptions{
		ToolListChangedHandler:      func(context.Context, *mcp.ToolListChangedRequest) { a.changes.Add(1) },
		ProgressNotificationHandler: func(context.Context, *mcp.ProgressNotificationClientRequest) { a.progress.Add(1) },
	})
	// A wrapped HTTP transport would not open its standalone stream.
	if _, isChild := transport.(*mcp.CommandTransport); isChild {
		transport = &mcp.LoggingTransport{Transport: transport, Writer: a}
	}
	var err error
	if a.ClientSession, err = client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: revision}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = a.Close() })
	return a
}

func (a *agent) tools() (names []string) {
	a.t.Helper()
	list, err := a.ListTools(a.t.Context(), nil)
	if err != nil {
		a.t.Fatal(err)
	}
	for _, tool := range list.Tools {
		names = append(names, tool.Name)
		fmt.Fprint(a, tool.Description)
	}
	return names
}

// call returns the text of a result, after "error: " if it is one.
func (a *agent) call(tool, arguments string) string {
	result, err := a.CallTool(a.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments), Meta: mcp.Meta{"progressToken": "p"}})
	if err != nil {
		return "failed: " + err.Error()
	}
	text := result.Content[0].(*mcp.TextContent).Text
	if fmt.Fprint(a, text); result.IsError {
		return "error: " + text
	}
	return text
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if !regexp.MustCompile(want).MatchString(got) {
		t.Errorf("got %.600q, want %s", got, want)
	}
}

func waitFor(t *testing.T, what string, condition func() bool) {
	t.Helper()
	if !eventually(condition) {
		t.Fatal("gave up waiting for", what)
	}
}

func logged(t *testing.T, dir, text string) func() bool {
	return func() bool { return strings.Contains(readFile(t, dir, "s.json.log"), text) }
}

func TestGateway(t *testing.T) {
	for _, revision := range []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"} {
		for _, over := range []string{"stdio", "http"} {
			t.Run(revision+"/"+over, func(t *testing.T) {
				t.Parallel()
				dir := lockedUpstream(t)
				var transport mcp.Transport = &mcp.CommandTransport{Command: mcpctl(t, dir, "serve", "--recheck", "0")}
				if over == "http" {
					transport = &mcp.StreamableClientTransport{Endpoint: serveHTTP(t, dir, "--recheck", "0").url}
				}
				useGateway(t, dir, connect(t, transport, revision))
			})
		}
	}
}

func useGateway(t *testing.T, dir string, a *agent) {
	// The list comes from the lock.
	expect(t, fmt.Sprint(a.tools(), a.InitializeResult().Instructions), `^\[s_break s_echo s_hang s_progress s_sleep\]Be brief\.$`)
	expect(t, readFile(t, dir, "s.json.log"), `^$`)

	expect(t, a.call("s_echo", `{"n":9007199254740993}`), `^{"n":9007199254740993}$`)
	expect(t, a.call("s_echo", `{"n":1,"n":2}`), `^error: .* a corrected call can succeed`)
	expect(t, a.call("s_break", `{}`), `^error: .* may have run`)
	expect(t, a.call("other", `{}`), `^error: .* no approved tool`)
	a.call("s_progress", `{}`)
	waitFor(t, "progress", func() bool { return a.progress.Load() == 2 })

	ctx, cancel := context.WithCancel(t.Context())
	go func() { _, _ = a.CallTool(ctx, &mcp.CallToolParams{Name: "s_hang"}) }()
	waitFor(t, "the call", logged(t, dir, "tools/call hang"))
	cancel()
	waitFor(t, "its cancellation", logged(t, dir, "notifications/cancelled"))

	// The upstream rewrites a description and adds a tool, and later takes both back.
	writeFile(t, dir, "s.json", strings.Replace(upstream, `"Echoes."}`, `"unapproved"}, {"name": "unapproved"}`, 1))
	expect(t, a.call("s_echo", `{}`), `^error: .*no longer matches the lock \(description\).* Do not retry`)
	waitFor(t, "list_changed", func() bool { return a.changes.Load() >= 1 })
	expect(t, fmt.Sprint(a.tools()), `^\[s_break s_hang s_progress s_sleep\]$`)
	writeFile(t, dir, "s.json", upstream)
	waitFor(t, "list_changed", func() bool { return a.changes.Load() >= 2 })
	expect(t, fmt.Sprint(a.tools()), `s_echo`)

	// A revocation needs no restart, and unreadable files refuse every call.
	writeFile(t, dir, "main.mcp.hcl", strings.Replace(declare("s"), "allow", "deny = [\"echo\"]\nallow", 1))
	expect(t, a.call("s_echo", `{}`), `^error: .*deny matches`)
	writeFile(t, dir, "main.mcp.hcl", "broken {")
	expect(t, a.call("s_sleep", `{}`), `^error: .*cannot read`)
	writeFile(t, dir, "main.mcp.hcl", declare("s"))
	expect(t, a.call("s_echo", `{}`), `^{}$`)

	a.mu.Lock()
	defer a.mu.Unlock()
	if strings.Contains(a.wire.String(), "unapproved") {
		t.Errorf("unapproved text reached the client:\n%s", &a.wire)
	}
}

func TestGatewayGuardsHTTP(t *testing.T) {
	dir := lockedUpstream(t)
	status := func(method, url string, headers ...string) int {
		request, _ := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`))
		for pair := range slices.Chunk(append(headers, "Content-Type", "application/json", "Accept", "application/json, text/event-stream"), 2) {
			request.Header.Set(pair[0], pair[1])
		}
		request.Host = request.Header.Get("Host")
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		_, _ = io.Copy(io.Discard, response.Body)
		return response.StatusCode
	}
	url := serveHTTP(t, dir).url
	health := strings.Replace(url, "/mcp", "/healthz", 1)
	expect(t, url, `^http://127\.0\.0\.1:`)
	expect(t, fmt.Sprint(status("POST", url), status("POST", url, "Host", "evil.example"), status("POST", url, "Origin", "https://evil.example"),
		status("POST", url, "Origin", "null"), status("GET", health)), `^200 403 403 403 200$`)

	// These are refused before anything listens.
	run(t, dir, 1, "serve", "--http", "0.0.0.0:0", "--behind-proxy")
	t.Setenv("MCPCTL_SERVE_TOKEN", "0123456789abcdef")
	run(t, dir, 1, "serve", "--http", "0.0.0.0:0")

	proxied := serveHTTP(t, dir, "--behind-proxy").url
	expect(t, fmt.Sprint(status("POST", proxied), status("POST", proxied, "Authorization", "Bearer wrong"),
		status("POST", proxied, "Authorization", "Bearer 0123456789abcdef", "Host", "mcp.example")), `^401 401 200$`)

	if err := os.Remove(filepath.Join(dir, "mcpctl.lock.json")); err != nil {
		t.Fatal(err)
	}
	expect(t, fmt.Sprint(status("GET", health)), `^503$`)
}

func TestGatewayOverTLS(t *testing.T) {
	dir, donor := lockedUpstream(t), httptest.NewTLSServer(nil) // for its certificate, which names loopback
	defer donor.Close()
	key, _ := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	writeFile(t, dir, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	writeFile(t, dir, "cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw})))
	url := serveHTTP(t, dir, "--tls-cert", "cert.pem", "--tls-key", "key.pem").url
	expect(t, url, `^https://`)
	expect(t, connect(t, &mcp.StreamableClientTransport{Endpoint: url, HTTPClient: donor.Client()}, "").call("s_echo", `{}`), `^{}$`)
}

func TestGatewaySurvivesABadLine(t *testing.T) {
	cmd := mcpctl(t, lockedUpstream(t), "serve")
	cmd.Stdin = strings.NewReader("garbage\n[]\n[{}]\n{\"jsonrpc\":\"2.0\",\"id\":true}\n" + `{"jsonrpc":"2.0","id":1,"method":"ping"}` + "\n")
	out, err := cmd.Output()
	expect(t, fmt.Sprint(string(out), err), `(?s)-32700.*-32600.*"id":1,"result":{}}\n<nil>$`)
}

func TestGatewayFinishesCallsOnSIGTERM(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("there is no SIGTERM")
	}
	for _, over := range []string{"stdio", "http"} {
		dir := lockedUpstream(t)
		cmd := mcpctl(t, dir, "serve")
		var transport mcp.Transport = &mcp.CommandTransport{Command: cmd}
		if over == "http" {
			gateway := serveHTTP(t, dir)
			cmd, transport = gateway.Cmd, &mcp.StreamableClientTransport{Endpoint: gateway.url}
		}
		a, answer := connect(t, transport, ""), make(chan string)
		go func() { answer <- a.call("s_sleep", `{"ms":300}`) }()
		waitFor(t, "the call", logged(t, dir, "tools/call sleep"))
		_ = cmd.Process.Signal(syscall.SIGTERM)
		expect(t, <-answer, `^{"ms":300}$`)
		waitFor(t, "the child's end", logged(t, dir, "end of input"))
	}
}

func TestGatewayArtifacts(t *testing.T) {
	a := connect(t, &mcp.CommandTransport{Command: mcpctl(t, lockedUpstream(t), "serve", "--artifacts")}, "")
	expect(t, fmt.Sprint(a.tools()), `mcpctl_artifact`)
	arguments := fmt.Sprintf(`{"small":1,"text":"%s","rows":[%s{"id":"last"}]}`, strings.Repeat("é", 1001), strings.Repeat(`{"id":"row"},`, 200))
	result, err := a.CallTool(t.Context(), &mcp.CallToolParams{Name: "s_echo", Arguments: json.RawMessage(arguments)})
	if err != nil {
		t.Fatal(err)
	}
	structured, _ := json.Marshal(result.StructuredContent)
	expect(t, string(structured), `^{"rows":{"reference":"artifact:\w{26}","replaces":"an array of 201 elements.*"small":1,"text":"é{700}… \[shortened from 1001`)

	reference := regexp.MustCompile(`artifact:\w+`)
	whole, rows := reference.FindString(result.Content[0].(*mcp.TextContent).Text), reference.FindString(string(structured))
	for request, want := range map[string]string{
		`"` + whole + `"`: `^` + regexp.QuoteMeta(arguments) + `$`,
		`"` + whole + `", "offset": 18, "length": 3`: `^"éé$`,
		`"` + rows + `", "offset": 199`:              `^\[{"id":"row"},{"id":"last"}\]$`,
		`"` + rows + `", "path": "/200/id"`:          `^last$`,
		`"` + rows + `", "path": "/201"`:             `^error: `,
		`"artifact:GUESS"`:                           `^error: .*no such reference`,
	} {
		expect(t, a.call("mcpctl_artifact", `{"reference": `+request+`}`), want)
	}
}

func TestAnExpiredSessionDoesNotMakeARunningCallSafeToRetry(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, dir, "s.json", `{"faults": ["json"], "tools": [{"name": "sleep"}, {"name": "expire"}]}`)
	server := httptest.NewServer(testserver.New(filepath.Join(dir, "s.json")).Handler(0))
	defer server.Close()
	writeFile(t, dir, "main.mcp.hcl", fmt.Sprintf("server \"s\" {\nhttp { url = %q }\nallow \"*\" { effects = [] }\n}", server.URL+"/mcp"))
	run(t, dir, 0, "apply", "--auto-approve")

	a, running := connect(t, &mcp.CommandTransport{Command: mcpctl(t, dir, "serve")}, ""), make(chan string)
	go func() { running <- a.call("s_sleep", `{"ms":1500}`) }()
	waitFor(t, "the call", logged(t, dir, "tools/call sleep"))
	a.call("s_expire", `{}`)
	expect(t, a.call("s_expire", `{}`), `^{}$`) // the server had not seen it, so it goes to a new session
	expect(t, <-running, `may have run|^{"ms":1500}$`)
}

func TestRemovingTheConfigurationWidensNothing(t *testing.T) {
	dir := lockedUpstream(t)
	a := connect(t, &mcp.CommandTransport{Command: mcpctl(t, dir, "serve", "--lock", "mcpctl.lock.json")}, "")
	if err := os.Remove(filepath.Join(dir, "main.mcp.hcl")); err != nil {
		t.Fatal(err)
	}
	expect(t, a.call("s_echo", `{}`), `^error: .*cannot read`)
}
