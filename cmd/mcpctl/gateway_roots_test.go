package main

import (
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestAServerLearnsThatTheAgentsRootsHaveChanged(t *testing.T) {
	t.Parallel()
	dir := lockedServer(t, `forward = ["roots"]`, `{"faults": ["keep-roots"], "tools": [{"name": "kept-roots"}]}`)
	overHTTP := &mcp.StreamableClientTransport{Endpoint: serveHTTP(t, dir).url}
	for _, transport := range []mcp.Transport{serveStdio(t, dir), overHTTP} {
		a := connectWith(t, transport, withSessions, nil)
		expect(t, a.call("s_kept-roots", `{}`), `file:///project`)
		a.client.AddRoots(&mcp.Root{URI: "file:///second"})
		expect(t, a.call("s_kept-roots", `{}`), `file:///second`)
	}
}
