package main

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpctl/mcpctl/internal/wire"
)

type runningGateway struct {
	*exec.Cmd
	url string
	log *gatewayLog
}

// A gatewayLog is what a gateway has written to stderr, less the calls that succeeded.
type gatewayLog struct {
	mu    sync.Mutex
	lines strings.Builder
}

func (l *gatewayLog) add(line string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !strings.Contains(line, `"outcome":"ok"`) {
		l.lines.WriteString(line)
	}
}

func (l *gatewayLog) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.lines.String()
}

func (l *gatewayLog) await(t *testing.T, pattern string) {
	t.Helper()
	line := regexp.MustCompile(pattern)
	if !eventually(func() bool { return line.MatchString(l.String()) }) {
		t.Errorf("the log has no %s:\n%s", pattern, l)
	}
}

// serveHTTP starts a gateway, which the end of the test stops.
func serveHTTP(t *testing.T, dir string, flags ...string) runningGateway {
	t.Helper()
	cmd := mcpctl(t, dir, append([]string{"serve", "--http", ":0"}, flags...)...)
	stderr, _ := cmd.StderrPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if cmd.Process.Signal(os.Interrupt) != nil {
			_ = cmd.Process.Kill()
		}
		_ = cmd.Wait()
	})
	lines, log := bufio.NewReader(stderr), new(gatewayLog)
	for {
		line, err := lines.ReadString('\n')
		log.add(line)
		if err != nil {
			t.Fatalf("the gateway did not start: %s", log)
		}
		if match := regexp.MustCompile(`"url":"([^"]+)"`).FindStringSubmatch(line); match != nil {
			go func() {
				for err == nil {
					line, err = lines.ReadString('\n')
					log.add(line)
				}
			}()
			return runningGateway{cmd, match[1], log}
		}
	}
}

// A bearerOf adds its token to each request.
type bearerOf struct {
	token string
	next  http.RoundTripper
}

func (b bearerOf) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+b.token)
	return b.next.RoundTrip(r)
}

func (g runningGateway) as(t *testing.T, token, revision string) *agent {
	t.Helper()
	client := &http.Client{Transport: bearerOf{token, http.DefaultTransport}}
	return connect(t, &mcp.StreamableClientTransport{Endpoint: g.url, HTTPClient: client}, revision)
}

// send makes one request as a script would, and returns the status with the body. path takes the place of /mcp.
func (g runningGateway) send(t *testing.T, method, path, token, body string, headers ...string) (string, http.Header) {
	t.Helper()
	url := strings.TrimSuffix(g.url, "/mcp") + path
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	request.Host = request.Header.Get("Host")
	return answerTo(t, request)
}

func answerTo(t *testing.T, request *http.Request) (string, http.Header) {
	t.Helper()
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body)
	return fmt.Sprintf("%d %s", response.StatusCode, answer), response.Header
}

func (g runningGateway) post(t *testing.T, token, body string, headers ...string) string {
	t.Helper()
	answer, _ := g.send(t, http.MethodPost, "/mcp", token, body, headers...)
	return answer
}

const initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":` +
	`{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"script","version":"1"}}}`

func (g runningGateway) openSession(t *testing.T, token string) string {
	t.Helper()
	_, header := g.send(t, http.MethodPost, "/mcp", token, initialize)
	return header.Get(wire.HeaderSession)
}

func callOf(tool, arguments string) string {
	const form = `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":%q,"arguments":%s}}`
	return fmt.Sprintf(form, tool, arguments)
}

// statelessCall returns the request for a tools/call of the revision without sessions. It asks for progress.
func statelessCall(t *testing.T, url, tool, arguments string) *http.Request {
	t.Helper()
	const form = `{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":%q,"arguments":%s,"_meta":{` +
		`"progressToken":"p","io.modelcontextprotocol/protocolVersion":%q,` +
		`"io.modelcontextprotocol/clientInfo":{"name":"t","version":"1"},` +
		`"io.modelcontextprotocol/clientCapabilities":{}}}}`
	body := strings.NewReader(fmt.Sprintf(form, tool, arguments, wire.Stateless))
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, body)
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	request.Header.Set(wire.HeaderVersion, wire.Stateless)
	request.Header.Set(wire.HeaderMethod, "tools/call")
	request.Header.Set(wire.HeaderName, tool)
	return request
}
