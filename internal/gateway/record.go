package gateway

import (
	"context"
	"log/slog"
	"time"

	"github.com/mcpctl/mcpctl/internal/advice"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/internal/wire"
	"github.com/mcpctl/mcpctl/mcpclient"
)

// A subject is what a call was for.
type subject struct {
	kind   string // empty for a tool
	server string // empty if it leads to none
	name   string // empty where the log does not say
}

// String returns SERVER/TOOL, after the kind if it is not a tool.
func (s subject) String() string {
	address := s.server + s.name
	if s.server != "" && s.name != "" {
		address = s.server + "/" + s.name
	}
	if s.kind == "" || address == "" {
		return s.kind + address
	}
	return s.kind + " " + address
}

// logCall logs and counts a call that has ended.
func (g *Gateway) logCall(ctx context.Context, of subject, took time.Duration, err error) {
	g.metrics.observe(g.seriesOf(of, err), took)
	level := slog.LevelInfo
	attributes := []slog.Attr{
		slog.String("tool", hidden.Escape(of.String())),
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
func (g *Gateway) seriesOf(of subject, err error) series {
	g.mu.Lock()
	locked := g.view.reading.Lock.Servers[of.server]
	g.mu.Unlock()
	s := series{outcome: mcpclient.StatusOf(err).String()}
	switch {
	case locked == nil:
	case of.kind != "":
		s.server, s.tool = of.server, "("+of.kind+")"
	case locked.Catalog.Tools[of.name] != nil:
		s.server, s.tool = of.server, hidden.Escape(of.name)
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
