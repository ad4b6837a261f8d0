//go:build unix

package main

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// promptly is far more than the tool's timeout, and less than the 30 seconds after which a stalled stream is ended.
const promptly = 20 * time.Second

// lockedChatter locks a server whose chatter tool floods progress and never answers.
func lockedChatter(t *testing.T) string {
	t.Helper()
	const terms = "shared = true\nallow \"chatter\" {\neffects = []\ntimeout = \"2s\"\n}"
	return lockedServer(t, terms, `{"tools": [{"name": "echo"}, {"name": "chatter"}]}`)
}

// killLate kills a gateway that still runs after [promptly], so that whatever waits for it fails.
func killLate(t *testing.T, gateway *exec.Cmd) {
	timer := time.AfterFunc(promptly, func() { _ = gateway.Process.Kill() })
	t.Cleanup(func() { timer.Stop() })
}

func TestGatewayOutlastsAStalledHTTPClient(t *testing.T) {
	t.Parallel()
	dir := lockedChatter(t)
	gateway := serveHTTP(t, dir, "--max-calls", "1")
	killLate(t, gateway.Cmd)

	request := statelessCall(t, gateway.url, "s_chatter", `{}`)
	stalled, err := net.Dial("tcp", request.URL.Host)
	if err != nil {
		t.Fatal(err)
	}
	defer stalled.Close()
	if err := request.Write(stalled); err != nil {
		t.Fatal(err)
	}
	awaitProgress(t, bufio.NewScanner(stalled))

	// The stalled call has the only place.
	other := connect(t, &mcp.StreamableClientTransport{Endpoint: gateway.url}, "")
	expect(t, other.call("s_echo", `{"n":1}`), `^{"n":1}$`)

	_ = gateway.Process.Signal(syscall.SIGTERM)
	if err := gateway.Wait(); err != nil {
		t.Errorf("after SIGTERM: %v", err)
	}
	expect(t, readFile(t, dir, "s.json.log"), `end of input`)
}

func TestGatewayOutlastsAStalledStdioClient(t *testing.T) {
	t.Parallel()
	dir := lockedChatter(t)
	gateway := mcpctl(t, dir, "serve", "--max-calls", "1")
	log, err := os.Create(filepath.Join(dir, "gateway.log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	gateway.Stderr = log
	stdin, _ := gateway.StdinPipe()
	stdout, _ := gateway.StdoutPipe()
	if err := gateway.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = gateway.Process.Kill() }()
	killLate(t, gateway)

	const form = `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}` + "\n"
	fmt.Fprintf(stdin, form, 1, "initialize",
		`{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"t","version":"1"}}`)
	fmt.Fprintf(stdin, form, 2, "tools/call", `{"name":"s_chatter","_meta":{"progressToken":"p"}}`)
	awaitProgress(t, bufio.NewScanner(stdout))

	// The stalled call has the only place. The next one is made, though its answer cannot be written.
	fmt.Fprintf(stdin, form, 3, "tools/call", `{"name":"s_echo"}`)
	waitFor(t, "the next call", logged(t, dir, "tools/call echo"))

	// Nothing shows that the first signal has been taken, and two of one kind may arrive as one.
	_ = gateway.Process.Signal(syscall.SIGTERM)
	_ = gateway.Process.Signal(syscall.SIGINT)
	_ = gateway.Wait()
	expect(t, gateway.ProcessState.String(), `^exit status 1$`)
	expect(t, readFile(t, dir, "gateway.log"), `interrupted twice`)
	expect(t, readFile(t, dir, "s.json.log"), `end of input`)
}

// awaitProgress reads up to the first progress notification.
func awaitProgress(t *testing.T, lines *bufio.Scanner) {
	t.Helper()
	lines.Buffer(nil, 1<<20)
	for lines.Scan() {
		if strings.Contains(lines.Text(), "notifications/progress") {
			return
		}
	}
	t.Fatal("no progress arrived:", lines.Err())
}
