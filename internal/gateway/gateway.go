// Package gateway is an MCP server that offers the approved catalog and nothing else.
package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpctl/mcpctl/internal/model/address"
	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/internal/text/suggest"
	"github.com/mcpctl/mcpctl/internal/version"
	"github.com/mcpctl/mcpctl/internal/workspace"
	"github.com/mcpctl/mcpctl/mcpclient"
	"github.com/mcpctl/mcpctl/state"
)

// Options configure a [Gateway].
type Options struct {
	mcpclient.ModelOptions
	// Recheck is how often a server with a withdrawn tool is asked again.
	Recheck   time.Duration
	Artifacts bool
	// MaxSessions bounds the sessions of one caller over HTTP.
	MaxSessions int
	Log         *slog.Logger
}

// A Gateway serves one [mcpclient.Client] to any number of agents.
type Gateway struct {
	files     *workspace.Follower
	client    *mcpclient.Client
	opts      Options
	server    *mcp.Server
	artifacts *store  // nil unless they are on
	local     *visit  // the one on stdio
	visits    *visits // those over HTTP
	metrics   metrics
	// groupsWarning, if set, is why groups do not work as written on this transport.
	groupsWarning string

	// stopping ends when serving begins to end, before the calls in flight are waited for.
	stopping context.Context
	stop     context.CancelFunc

	mu        sync.Mutex
	drifted   []string // SERVER/TOOL
	view      *view    // with every tool, whatever its groups
	audiences *audiences
	day       state.Date // on which the view was built
}

// New returns a gateway. It starts no server.
func New(ctx context.Context, files *workspace.Follower, opts Options) (*Gateway, error) {
	reading := files.Refresh(ctx)
	locked := reading.Lock.Addresses()
	for _, selector := range opts.Servers {
		known := slices.ContainsFunc(locked, func(addr string) bool { return address.Selects(selector, addr) })
		if !known && reading.Withheld == nil && reading.Err == nil {
			hint := suggest.Hint(selector, slices.Values(locked))
			return nil, fmt.Errorf("the lock has no server %q.%s", selector, hint)
		}
	}

	g := &Gateway{files: files, client: files.Client, opts: opts}
	g.stopping, g.stop = context.WithCancel(context.Background())
	g.metrics.calls = make(map[series]histogram)
	g.local = newVisit(mcpclient.Caller{Local: true}, nil)
	g.visits = &visits{
		most: cmp.Or(opts.MaxSessions, DefaultMaxSessions), hold: g.client.Hold, ended: g.forget,
		all: make(map[string]map[string]*visit),
	}
	if opts.Artifacts {
		g.artifacts = newStore()
		g.opts.Reserved = []string{artifactTool}
	}
	g.server = mcp.NewServer(implementation(), &mcp.ServerOptions{
		Capabilities: allCapabilities(),
	})
	g.server.AddReceivingMiddleware(g.identify, g.handle)
	g.view = g.build(reading, &g.opts.ModelOptions)
	g.audiences = newAudiences(reading.Lock)
	g.day = state.DateOf(time.Now())
	return g, nil
}

// forget frees what a visit had.
func (g *Gateway) forget(v *visit) {
	g.client.End(*v.caller.Load())
	if g.artifacts != nil {
		g.artifacts.forget(v)
	}
}

func implementation() *mcp.Implementation {
	return &mcp.Implementation{Name: "mcpctl", Version: version.String()}
}

// current returns the view of the caller of ctx, after reloading the files if they have changed.
// Every request looks, so a revocation holds from the next call on.
func (g *Gateway) current(ctx context.Context) *view {
	g.mu.Lock()
	defer g.mu.Unlock()
	reading := g.files.Refresh(ctx)
	if reading != g.view.reading {
		g.reload(reading)
	}
	today := state.DateOf(time.Now())
	if today != g.day {
		g.day = today
		g.expire()
	}
	return g.viewFor(mcpclient.CallerOf(ctx))
}

// reload takes in a new reading of the files. The caller holds g.mu.
func (g *Gateway) reload(reading *workspace.Reading) {
	g.drifted = nil
	g.publish(reading)
	if reading.Err == nil {
		g.opts.Log.Info("reloaded", "tools", len(g.view.Tools))
	}
	g.warn()
}

// expire takes out the tools whose last day has passed. The caller holds g.mu.
func (g *Gateway) expire() {
	before := g.view.Warnings
	g.publish(g.view.reading)
	for _, warning := range without(g.view.Warnings, slices.Sorted(slices.Values(before))) {
		g.opts.Log.Warn("tool left out", "reason", warning)
	}
}

// refresh brings the view in line with what has been seen to drift, or to match again.
func (g *Gateway) refresh(ctx context.Context) (*view, []mcpclient.Health) {
	g.current(ctx)
	g.mu.Lock()
	defer g.mu.Unlock()
	health := g.client.Health()
	var drifted []string
	for _, h := range health {
		for _, tool := range h.Drifted {
			drifted = append(drifted, h.Server+"/"+tool)
		}
	}
	slices.Sort(drifted)
	if !slices.Equal(drifted, g.drifted) {
		for _, tool := range without(drifted, g.drifted) {
			g.opts.Log.Warn("tool withdrawn: it no longer matches the lock", "tool", hidden.Escape(tool))
		}
		for _, tool := range without(g.drifted, drifted) {
			g.opts.Log.Info("tool restored: it matches the lock again", "tool", hidden.Escape(tool))
		}
		g.drifted = drifted
		g.publish(g.view.reading)
	}
	return g.viewFor(mcpclient.CallerOf(ctx)), health
}

// without returns those of all that are not in sorted.
func without(all, sorted []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(s string) bool {
		_, found := slices.BinarySearch(sorted, s)
		return found
	})
}

// publish builds the view anew, and tells the clients what differs. The caller holds g.mu.
func (g *Gateway) publish(reading *workspace.Reading) {
	previous, previousAudiences := g.view, g.audiences
	next := g.build(reading, &g.opts.ModelOptions)
	g.audiences = newAudiences(reading.Lock)
	next.remember(previous)
	g.view = next
	g.announce(previous, next, !previousAudiences.equal(g.audiences))
}

// regroup has the clients list the tools again, since a caller's groups may have changed.
func (g *Gateway) regroup() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.announce(g.view, g.view, len(g.audiences.limited) > 0)
}

// watch follows the files, and rechecks the servers that announce a change or have drifted.
func (g *Gateway) watch(ctx context.Context) error {
	ticker := time.NewTicker(workspace.PollInterval)
	defer ticker.Stop()
	maxAge := max(g.opts.Recheck, time.Second)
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
		g.visits.sweep()
		_, health := g.refresh(ctx)
		for _, h := range health {
			due := h.Announced || (len(h.Drifted) > 0 || h.Diverged) && time.Since(h.Checked) > maxAge
			last, started := rechecks[h.Server]
			underWay := started && len(last) == 0 // a finished one has left its error in the channel
			if due && !underWay {
				rechecks[h.Server] = rescue.Go(func() error { return g.client.Recheck(ctx, h.Server, maxAge) })
			}
		}
	}
}

// run keeps watch for as long as serve runs.
func (g *Gateway) run(ctx context.Context, serve func() error) error {
	ctx, cancel := context.WithCancel(ctx)
	context.AfterFunc(ctx, g.stop)
	watched := rescue.Go(func() error { return g.watch(ctx) })
	err := serve()
	cancel()
	g.opts.Log.Info("stopped")
	return errors.Join(err, <-watched)
}
