// Package gateway is an MCP server that offers the approved catalog and nothing else.
package gateway

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpctl/mcpctl/internal/model/address"
	"github.com/mcpctl/mcpctl/internal/rescue"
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
	err := address.CheckSelectors(opts.Servers, reading.Lock.Addresses())
	if hasWholeLock := reading.Withheld == nil && reading.Err == nil; err != nil && hasWholeLock {
		return nil, err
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
		RootsListChangedHandler: func(ctx context.Context, _ *mcp.RootsListChangedRequest) {
			visitOf(ctx).rootsChanges.Add(1)
		},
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
