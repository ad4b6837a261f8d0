package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// An agent is the SDK's client. It keeps all that it was sent.
type agent struct {
	*mcp.ClientSession
	client            *mcp.Client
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
	// A wrapped HTTP transport would not open its standalone stream.
	if _, isChild := transport.(*mcp.CommandTransport); isChild {
		transport = &mcp.LoggingTransport{Transport: transport, Writer: a}
	}
	a.open(transport, revision, &mcp.ClientOptions{
		ToolListChangedHandler:      func(context.Context, *mcp.ToolListChangedRequest) { a.changes.Add(1) },
		ProgressNotificationHandler: func(context.Context, *mcp.ProgressNotificationClientRequest) { a.progress.Add(1) },
	})
	return a
}

// connectWith is connect for an agent with handlers of its own, and a root.
func connectWith(t *testing.T, transport mcp.Transport, revision string, opts *mcp.ClientOptions) *agent {
	t.Helper()
	a := &agent{t: t}
	a.open(transport, revision, opts, &mcp.Root{URI: "file:///project"})
	return a
}

func (a *agent) open(transport mcp.Transport, revision string, opts *mcp.ClientOptions, roots ...*mcp.Root) {
	a.t.Helper()
	a.client = mcp.NewClient(&mcp.Implementation{Name: "agent"}, opts)
	a.client.AddRoots(roots...)
	session, err := a.client.Connect(a.t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: revision})
	if err != nil {
		a.t.Fatal(err)
	}
	a.ClientSession = session
	a.t.Cleanup(func() { _ = session.Close() })
}

// serveStdio returns the transport that starts a gateway.
func serveStdio(t *testing.T, dir string, flags ...string) mcp.Transport {
	return &mcp.CommandTransport{Command: mcpctl(t, dir, append([]string{"serve"}, flags...)...)}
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
	result, err := a.CallTool(a.t.Context(), &mcp.CallToolParams{
		Name: tool, Arguments: json.RawMessage(arguments), Meta: mcp.Meta{"progressToken": "p"},
	})
	if err != nil {
		return "failed: " + err.Error()
	}
	text := result.Content[0].(*mcp.TextContent).Text
	fmt.Fprint(a, text)
	if result.IsError {
		return "error: " + text
	}
	return text
}

func (a *agent) start(tool, arguments string) <-chan string {
	result := make(chan string, 1)
	go func() { result <- a.call(tool, arguments) }()
	return result
}
