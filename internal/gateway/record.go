package gateway

import (
	"context"
	"log/slog"
	"time"

	"github.com/mcpctl/mcpctl/internal/advice"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/mcpclient"
)

// logCall logs a call that has ended. subject is SERVER/TOOL, after its kind if it is not a tool.
func (g *Gateway) logCall(ctx context.Context, subject string, took time.Duration, err error) {
	level := slog.LevelInfo
	attributes := []slog.Attr{
		slog.String("tool", hidden.Escape(subject)),
		slog.String("outcome", mcpclient.StatusOf(err).String()),
		slog.Float64("duration_ms", float64(took.Microseconds())/1000),
	}
	// The words of a rejection quote the arguments, which are never logged.
	if err != nil && mcpclient.StatusOf(err) != mcpclient.StatusArguments {
		level = slog.LevelWarn
		attributes = append(attributes, slog.String("error", advice.Message(err)))
	}
	g.opts.Log.LogAttrs(ctx, level, "call", attributes...)
}
