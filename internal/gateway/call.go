package gateway

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpctl/mcpctl/internal/advice"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/mcpclient"
)

// call answers a tools/call. Whatever goes wrong is a tool error, which a model can read.
func (g *Gateway) call(ctx context.Context, r *mcp.CallToolRequest) *exact.Node {
	name := r.Params.Name
	arguments := r.Params.Arguments
	if string(arguments) == "null" {
		arguments = nil
	}
	v := g.current(ctx)
	server, tool, known := v.Resolve(name)
	switch {
	case v.reading.Err != nil:
		g.refuse(ctx, v.meant(name), arguments, unavailable)
		return toolError("Refused: " + unavailable + ". The call was not sent; it may be tried again later.")
	case g.artifacts != nil && name == artifactTool:
		return g.artifacts.fetch(arguments)
	case !known:
		g.refuse(ctx, v.meant(name), arguments, "it is not an approved tool")
		return toolError(v.withNotice(fmt.Sprintf("Error: there is no approved tool named %q. "+
			"The call was not sent. Use a name from the list of tools.", name), " "))
	}

	ctx, cancel := untilAbandoned(ctx)
	defer cancel()
	start := time.Now()
	result, err := g.client.Call(withProgress(ctx, r), server, tool, arguments)
	g.logCall(ctx, server+"/"+tool, time.Since(start), err)
	switch {
	case mcpclient.StatusOf(err) == mcpclient.StatusDrift:
		g.refresh(ctx)
		return toolError(v.withNotice(forModel(err), " "))
	case result == nil:
		return toolError(forModel(err))
	case g.artifacts != nil:
		return g.artifacts.shorten(exact.Shallow(result.Raw))
	}
	return exact.Shallow(result.Raw)
}

// refuse records a call that has no tool to take to the gate.
func (g *Gateway) refuse(ctx context.Context, tool string, arguments []byte, reason string) {
	g.client.RecordRefusal(tool, arguments)
	g.logCall(ctx, tool, 0, &mcpclient.Error{Status: mcpclient.StatusRefused, Reason: reason})
}

// withProgress passes the upstream's progress on, if the agent has asked for it.
func withProgress(ctx context.Context, r *mcp.CallToolRequest) context.Context {
	token := r.Params.GetProgressToken()
	if token == nil {
		return ctx
	}
	return mcpclient.WithProgress(ctx, func(p mcpclient.Progress) {
		_ = r.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
			ProgressToken: token, Progress: p.Progress, Total: p.Total, Message: p.Message,
		})
	})
}

func (g *Gateway) logCall(ctx context.Context, tool string, took time.Duration, err error) {
	level := slog.LevelInfo
	attributes := []slog.Attr{
		slog.String("tool", hidden.Escape(tool)),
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

// forModel leaves out an error's cause, which may hold text that nobody approved.
func forModel(err error) string {
	reason := "the gateway could not make the call"
	if e, ok := errors.AsType[*mcpclient.Error](err); ok {
		reason = e.Reason
	}
	next := "The call was not sent. Do not retry: no corrected call can succeed until an operator acts."
	switch mcpclient.StatusOf(err) {
	case mcpclient.StatusArguments:
		next = "The tool did not run. Correct the arguments and call again: a corrected call can succeed."
	case mcpclient.StatusNotSent:
		next = "The call was not sent. It is safe to retry the same call later."
	case mcpclient.StatusUncertain:
		next = "The call was sent and may have run. Check its effect before you retry."
	}
	if errors.Is(err, mcpclient.ErrArgumentLimit) {
		next = "The call was not sent. A corrected call within that limit can succeed."
	}
	return strings.TrimSpace(fmt.Sprintf("Error: %s. %s %s", strings.TrimSuffix(reason, "."), next, advice.Flag(err)))
}

// textContent returns the content member of a result that is one text.
func textContent(text string) *exact.Node {
	block := exact.Object(exact.String("text").Named("type"), exact.String(text).Named("text"))
	return exact.Array(block).Named("content")
}

func toolError(text string) *exact.Node {
	return exact.Object(textContent(text), &exact.Node{Name: "isError", Raw: []byte("true")})
}
