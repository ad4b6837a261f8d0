package main

import (
	"context"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestGateway(t *testing.T) {
	for _, revision := range []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"} {
		for _, over := range []string{"stdio", "http"} {
			t.Run(revision+"/"+over, func(t *testing.T) {
				t.Parallel()
				dir := lockedUpstream(t)
				transport := serveStdio(t, dir, "--recheck", "0")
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
	writeFile(t, dir, "main.mcp.hcl", denying("echo"))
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
	const list = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`
	dir := lockedUpstream(t)
	g := serveHTTP(t, dir)
	health := func() string {
		answer, _ := g.send(t, http.MethodGet, "/healthz", "", "")
		return answer
	}
	expect(t, g.url, `^http://127\.0\.0\.1:`)
	expect(t, g.post(t, "", list), `^200 `)
	expect(t, g.post(t, "", list, "Host", "evil.example"), `^403 `)
	expect(t, g.post(t, "", list, "Origin", "https://evil.example"), `^403 `)
	expect(t, g.post(t, "", list, "Origin", "null"), `^403 `)
	expect(t, health(), `^200 `)

	// These are refused before anything listens.
	const token = "0123456789abcdef"
	run(t, dir, 1, "serve", "--http", "0.0.0.0:0", "--behind-proxy")
	t.Setenv("MCPCTL_SERVE_TOKEN", token)
	run(t, dir, 1, "serve", "--http", "0.0.0.0:0")

	proxied := serveHTTP(t, dir, "--behind-proxy")
	expect(t, proxied.post(t, "", list), `^401 `)
	expect(t, proxied.post(t, "wrong", list), `^401 `)
	expect(t, proxied.post(t, token, list, "Host", "mcp.example"), `^200 `)

	if err := os.Remove(filepath.Join(dir, "mcpctl.lock.json")); err != nil {
		t.Fatal(err)
	}
	expect(t, health(), `^503 `)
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
		answer := connect(t, transport, "").start("s_sleep", `{"ms":300}`)
		waitFor(t, "the call", logged(t, dir, "tools/call sleep"))
		_ = cmd.Process.Signal(syscall.SIGTERM)
		expect(t, <-answer, `^{"ms":300}$`)
		waitFor(t, "the child's end", logged(t, dir, "end of input"))
	}
}

func TestGatewayArtifacts(t *testing.T) {
	a := connect(t, serveStdio(t, lockedUpstream(t), "--artifacts"), "")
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
	const script = `{"faults": ["json"], "tools": [{"name": "sleep"}, {"name": "expire"}]}`
	dir := lockedRemote(t, `allow "*" { effects = [] }`, script)
	a := connect(t, serveStdio(t, dir), "")
	running := a.start("s_sleep", `{"ms":1500}`)
	waitFor(t, "the call", logged(t, dir, "tools/call sleep"))
	a.call("s_expire", `{}`)
	expect(t, a.call("s_expire", `{}`), `^{}$`) // the server had not seen it, so it goes to a new session
	expect(t, <-running, `may have run|^{"ms":1500}$`)
}

func TestRemovingTheConfigurationWidensNothing(t *testing.T) {
	dir := lockedUpstream(t)
	a := connect(t, serveStdio(t, dir, "--lock", "mcpctl.lock.json"), "")
	if err := os.Remove(filepath.Join(dir, "main.mcp.hcl")); err != nil {
		t.Fatal(err)
	}
	expect(t, a.call("s_echo", `{}`), `^error: .*cannot read`)
}
