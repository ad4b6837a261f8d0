// Package gateway is an MCP server that offers the approved catalog and nothing else.
package gateway

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/address"
	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/internal/schema"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/internal/text/suggest"
	"github.com/mcpctl/mcpctl/internal/version"
	"github.com/mcpctl/mcpctl/mcpclient"
	"github.com/mcpctl/mcpctl/state"
)

// pollInterval is how soon idle clients hear of a change. A request never waits for it.
const pollInterval = 200 * time.Millisecond

// A Source is where the lock and the configuration come from.
type Source interface {
	// Stamp is cheap, and changes whenever the result of Approved may have.
	Stamp() string
	Approved() (*state.Lock, *state.Config, error)
}

// Options configure a [Gateway].
type Options struct {
	mcpclient.ModelOptions
	Source Source
	// Stamp is what Source gave before the client's lock was read.
	Stamp string
	// Recheck is how often a server with a withdrawn tool is asked again.
	Recheck   time.Duration
	Artifacts bool
	Log       *slog.Logger
}

// A Gateway serves one [mcpclient.Client] to any number of agents.
type Gateway struct {
	client    *mcpclient.Client
	opts      Options
	server    *mcp.Server
	artifacts *store // nil unless they are on

	mu      sync.Mutex
	stamp   string
	drifted []string // SERVER/TOOL
	view    *view
}

// A view is what agents are offered at one time.
type view struct {
	*mcpclient.ModelList
	tools    []byte                     // as a JSON array
	headers  map[string][]schema.Header // by tool
	err      error                      // why nothing is offered
	outdated chan struct{}              // closed when the tools change
}

func (v *view) size() int {
	if v.err != nil {
		return 0
	}
	return len(v.Tools)
}

// New returns a gateway. It starts no server, and fails if two tools would share a name.
func New(client *mcpclient.Client, opts Options) (*Gateway, error) {
	var locked []string
	for _, h := range client.Health() {
		locked = append(locked, h.Server)
	}
	for _, selector := range opts.Servers {
		if !slices.ContainsFunc(locked, func(addr string) bool { return address.Selects(selector, addr) }) {
			return nil, fmt.Errorf("the lock has no server %q.%s", selector, suggest.Hint(selector, slices.Values(locked)))
		}
	}
	g := &Gateway{client: client, opts: opts, stamp: opts.Stamp}
	if opts.Artifacts {
		g.artifacts = newStore()
	}
	g.server = mcp.NewServer(implementation(), &mcp.ServerOptions{
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{ListChanged: true}},
	})
	g.server.AddReceivingMiddleware(g.handle)
	if g.view = g.build(nil); g.view.err != nil {
		return nil, g.view.err
	}
	g.warn()
	return g, nil
}

func implementation() *mcp.Implementation {
	return &mcp.Implementation{Name: "mcpctl", Version: version.String()}
}

func (g *Gateway) build(unreadable error) *view {
	v := &view{err: unreadable, headers: make(map[string][]schema.Header), outdated: make(chan struct{})}
	if v.err == nil {
		v.ModelList, v.err = g.client.ModelTools(&g.opts.ModelOptions)
	}
	if v.err != nil {
		return v
	}
	var tools []*exact.Node
	for _, tool := range v.Tools {
		definition := &exact.Node{Raw: tool.Definition}
		if g.artifacts != nil {
			// A shortened result would not fit it. The gate has checked the whole one.
			definition = exact.Shallow(tool.Definition).With("outputSchema", nil)
		}
		tools = append(tools, definition)
		if bytes.Contains(tool.InputSchema, []byte("x-mcp-header")) {
			input, _ := exact.Parse(tool.InputSchema)
			v.headers[tool.Name], _ = schema.Headers(input) // clients leave out a tool whose headers are invalid
		}
	}
	if g.artifacts != nil {
		if _, _, taken := v.Resolve(artifactTool); taken {
			v.err = errors.New("a tool is named " + artifactTool + ", which --artifacts needs; give its server another handle")
		}
		tools = append(tools, &exact.Node{Raw: []byte(artifactDefinition)})
	}
	v.tools = exact.Compact(exact.Array(tools...).Raw)
	return v
}

func (g *Gateway) warn() {
	for _, warning := range g.view.Warnings {
		g.opts.Log.Warn("tool left out", "reason", warning)
	}
}

// current returns the view, after reloading the files if they have changed.
// Every request looks, so a revocation holds from the next call on.
func (g *Gateway) current() *view {
	stamp := g.opts.Source.Stamp()
	g.mu.Lock()
	defer g.mu.Unlock()
	if stamp == g.stamp {
		return g.view
	}
	g.stamp = g.opts.Source.Stamp() // the first may be older than another goroutine's reload
	lock, config, err := g.opts.Source.Approved()
	if err != nil {
		lock, config = new(state.Lock), nil // which also stops the calls that are waiting
	}
	g.client.Reload(lock, config)
	g.drifted = nil
	if g.publish(g.build(err)); g.view.err != nil {
		g.opts.Log.Error("calls are refused until the configuration and the lock can be used", "error", g.view.err.Error())
	} else {
		g.opts.Log.Info("reloaded", "tools", g.view.size())
		g.warn()
	}
	return g.view
}

// refresh brings the view in line with what has been seen to drift, or to match again.
func (g *Gateway) refresh() (*view, []mcpclient.Health) {
	g.current()
	g.mu.Lock()
	defer g.mu.Unlock()
	health := g.client.Health()
	var drifted []string
	for _, h := range health {
		for _, tool := range h.Drifted {
			drifted = append(drifted, h.Server+"/"+tool)
		}
	}
	if slices.Sort(drifted); g.view.err == nil && !slices.Equal(drifted, g.drifted) {
		for _, tool := range without(drifted, g.drifted) {
			g.opts.Log.Warn("tool withdrawn: it no longer matches the lock", "tool", hidden.Escape(tool))
		}
		for _, tool := range without(g.drifted, drifted) {
			g.opts.Log.Info("tool restored: it matches the lock again", "tool", hidden.Escape(tool))
		}
		g.drifted = drifted
		g.publish(g.build(nil))
	}
	return g.view, health
}

func without(all, sorted []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(s string) bool {
		_, found := slices.BinarySearch(sorted, s)
		return found
	})
}

func (g *Gateway) publish(next *view) {
	previous := g.view
	if g.view = next; slices.Equal(previous.tools, next.tools) {
		next.outdated = previous.outdated
		return
	}
	close(previous.outdated)
	// The SDK announces a change only when its own list changes. No client ever sees that list.
	g.server.AddTool(&mcp.Tool{Name: "changed", InputSchema: json.RawMessage(`{"type":"object"}`)}, nil)
}

// watch follows the files, and rechecks the servers that announce a change or have drifted.
func (g *Gateway) watch(ctx context.Context) error {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	rechecks := make(map[string]<-chan error)
	for {
		select {
		case <-ctx.Done():
			for _, done := range rechecks {
				<-done
			}
			return nil
		case <-ticker.C:
		}
		_, health := g.refresh()
		for _, h := range health {
			due := h.Announced || len(h.Drifted) > 0 && time.Since(h.Checked) > max(g.opts.Recheck, time.Second)
			if running, ok := rechecks[h.Server]; due && (!ok || len(running) > 0) {
				rechecks[h.Server] = rescue.Go(func() error {
					_, err := g.client.List(ctx, h.Server)
					return err
				})
			}
		}
	}
}

// run keeps watch for as long as serve runs.
func (g *Gateway) run(ctx context.Context, serve func() error) error {
	ctx, cancel := context.WithCancel(ctx)
	watched := rescue.Go(func() error { return g.watch(ctx) })
	err := serve()
	cancel()
	g.opts.Log.Info("stopped")
	return errors.Join(err, <-watched)
}
