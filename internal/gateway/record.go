package gateway

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/mcpctl/mcpctl/internal/advice"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/internal/wire"
	"github.com/mcpctl/mcpctl/mcpclient"
	"github.com/mcpctl/mcpctl/state"
)

// logCall logs and counts a call that has ended. subject is SERVER/TOOL, after its kind if it is not a tool.
func (g *Gateway) logCall(ctx context.Context, subject string, took time.Duration, err error) {
	g.metrics.observe(g.seriesOf(subject, err), took)
	level := slog.LevelInfo
	attributes := []slog.Attr{
		slog.String("tool", hidden.Escape(subject)),
		slog.String("outcome", mcpclient.StatusOf(err).String()),
		slog.Float64("duration_ms", float64(took.Microseconds())/1000),
	}
	if caller := mcpclient.CallerOf(ctx); !caller.Local {
		attributes = append(attributes, slog.String("caller", hidden.Escape(caller.Name)))
	}
	if id := wire.TraceOf(ctx).ID(); id != "" {
		attributes = append(attributes, slog.String("trace_id", id))
	}
	// The words of a rejection quote the arguments, which are never logged.
	if err != nil && mcpclient.StatusOf(err) != mcpclient.StatusArguments {
		level = slog.LevelWarn
		attributes = append(attributes, slog.String("error", advice.Message(err)))
	}
	g.opts.Log.LogAttrs(ctx, level, "call", attributes...)
}

// seriesOf leaves out each name that is not in the lock. Prompts and resources are counted by their kind.
func (g *Gateway) seriesOf(subject string, err error) series {
	g.mu.Lock()
	lock := g.view.reading.Lock
	g.mu.Unlock()
	s := series{outcome: mcpclient.StatusOf(err).String()}
	server, name, _ := strings.Cut(subject, "/")
	kind, owner, _ := strings.Cut(server, " ")
	isKind := kind == "completion" || slices.Contains(state.ListKinds(), state.Kind(kind))
	switch {
	case lock.Servers[server] != nil && lock.Servers[server].Catalog.Tools[name] != nil:
		s.server, s.tool = server, hidden.Escape(name)
	case lock.Servers[owner] != nil && isKind:
		s.server, s.tool = owner, "("+kind+")"
	}
	return s
}

func (g *Gateway) logRestart(caller mcpclient.Caller, r mcpclient.Restart) {
	g.metrics.restarts.Add(1)
	log := g.opts.Log
	if !caller.Local {
		log = log.With("caller", hidden.Escape(caller.Name))
	}
	log.Warn("state lost", "server", r.Server, "reason", r.Reason)
}
