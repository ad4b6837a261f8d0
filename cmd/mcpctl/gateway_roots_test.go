package main

import (
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestAServerLearnsThatTheAgentsRootsHaveChanged(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeFile(t, dir, "main.mcp.hcl", strings.Replace(declare("s"), "allow", "forward = [\"roots\"]\nallow", 1))
	writeFile(t, dir, "s.json", `{"protocol": "2025-11-25", "faults": ["keep-roots"], "tools": [{"name": "kept-roots"}]}`)
	run(t, dir, 0, "apply", "--auto-approve")

	for _, transport := range []mcp.Transport{
		&mcp.CommandTransport{Command: mcpctl(t, dir, "serve")},
		&mcp.StreamableClientTransport{Endpoint: serveHTTP(t, dir).url},
	} {
		client := mcp.NewClient(&mcp.Implementation{Name: "agent"}, nil)
		client.AddRoots(&mcp.Root{URI: "file:///first"})
		session, err := client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: "2025-11-25"})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = session.Close() })
		a := &agent{ClientSession: session, t: t}
		expect(t, a.call("s_kept-roots", `{}`), `file:///first`)
		client.AddRoots(&mcp.Root{URI: "file:///second"})
		expect(t, a.call("s_kept-roots", `{}`), `file:///second`)
	}
}
