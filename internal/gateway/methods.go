package gateway

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/internal/wire"
	"github.com/mcpctl/mcpctl/mcpclient"
)

const unavailable = "the gateway cannot read its configuration and lock"

// handle answers for tools itself. The SDK's own handlers would drop members,
// round numbers and refuse unusual schemas.
func (g *Gateway) handle(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (result mcp.Result, err error) {
		if feature, _, _ := strings.Cut(method, "/"); feature == "prompts" || feature == "resources" {
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "only tools are served"}
		}
		err = rescue.Call(func() error {
			switch r := request.(type) {
			case *mcp.ListToolsRequest:
				result, err = g.list(r.ProtocolVersion())
			case *mcp.CallToolRequest:
				result, err = g.call(ctx, r)
			default:
				result, err = next(ctx, method, request)
				g.instruct(result)
			}
			return err
		})
		if _, panicked := errors.AsType[*rescue.Panic](err); panicked {
			g.opts.Log.Error("request failed", "error", err.Error())
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: "internal error"}
		}
		return result, err
	}
}

func (g *Gateway) instruct(result mcp.Result) {
	var instructions *string
	if r, ok := result.(*mcp.InitializeResult); ok && r != nil {
		instructions = &r.Instructions
	} else if r, ok := result.(*mcp.DiscoverResult); ok && r != nil {
		instructions = &r.Instructions
	} else {
		return
	}
	if v := g.current(); v.err == nil {
		*instructions = v.Instructions
	}
}

func (g *Gateway) list(protocol string) (mcp.Result, error) {
	v, _ := g.refresh()
	if v.err != nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: unavailable}
	}
	members := []*exact.Node{{Name: "tools", Raw: v.tools}}
	if protocol >= wire.Stateless {
		// A tool can be withdrawn at any moment, so the list may not be cached.
		members = append(members, &exact.Node{Name: "ttlMs", Raw: []byte("0")}, exact.String("private").Named("cacheScope"))
	}
	return finish(exact.Object(members...), protocol), nil
}

func (g *Gateway) call(ctx context.Context, r *mcp.CallToolRequest) (mcp.Result, error) {
	protocol, name, arguments := r.ProtocolVersion(), r.Params.Name, r.Params.Arguments
	if string(arguments) == "null" {
		arguments = nil
	}
	v := g.current()
	switch {
	case v.err != nil:
		_, _ = g.client.Call(ctx, "", name, arguments) // for the audit log
		return finish(toolError("Refused: "+unavailable+". The call was not sent; it may be tried again later."), protocol), nil
	case g.artifacts != nil && name == artifactTool:
		return finish(g.artifacts.fetch(arguments), protocol), nil
	}

	ctx, cancel := untilAbandoned(ctx)
	defer cancel()
	if token := r.Params.GetProgressToken(); token != nil {
		ctx = mcpclient.WithProgress(ctx, func(p mcpclient.Progress) {
			_ = r.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: p.Progress, Total: p.Total, Message: p.Message})
		})
	}
	server, tool, known := v.Resolve(name)
	if !known {
		tool = name // no server has the empty address, so the gate refuses and records it
	}
	start := time.Now()
	result, err := g.client.Call(ctx, server, tool, arguments)
	if g.logCall(ctx, server+"/"+tool, time.Since(start), err); !known {
		return finish(toolError(fmt.Sprintf("Error: there is no approved tool named %q. The call was not sent. Use a name from the list of tools.", name)), protocol), nil
	}

	if mcpclient.StatusOf(err) == mcpclient.StatusDrift {
		g.refresh()
	}
	if result == nil {
		return finish(toolError(forModel(err)), protocol), nil
	}
	answer := exact.Shallow(result.Raw)
	if g.artifacts != nil {
		answer = g.artifacts.shorten(answer)
	}
	return finish(answer, protocol), nil
}

func (g *Gateway) logCall(ctx context.Context, address string, took time.Duration, err error) {
	level, attributes := slog.LevelInfo, []slog.Attr{
		slog.String("tool", hidden.Escape(address)),
		slog.String("outcome", mcpclient.StatusOf(err).String()),
		slog.Float64("duration_ms", float64(took.Microseconds())/1000),
	}
	// The words of a rejection quote the arguments, which are never logged.
	if err != nil && mcpclient.StatusOf(err) != mcpclient.StatusArguments {
		level, attributes = slog.LevelWarn, append(attributes, slog.String("error", err.Error()))
	}
	g.opts.Log.LogAttrs(ctx, level, "call", attributes...)
}

// forModel leaves out an error's cause, which may hold text that nobody approved.
func forModel(err error) string {
	reason := "the gateway could not make the call"
	if e, ok := errors.AsType[*mcpclient.Error](err); ok {
		reason = e.Reason
	}
	advice := "The call was not sent. Do not retry: no corrected call can succeed until an operator acts."
	switch mcpclient.StatusOf(err) {
	case mcpclient.StatusArguments:
		advice = "The tool did not run. Correct the arguments and call again: a corrected call can succeed."
	case mcpclient.StatusNotSent:
		advice = "The call was not sent. It is safe to retry the same call later."
	case mcpclient.StatusUncertain:
		advice = "The call was sent and may have run. Check its effect before you retry."
	}
	if errors.Is(err, mcpclient.ErrArgumentLimit) {
		advice = "The call was not sent. A corrected call with one of those values can succeed."
	}
	return fmt.Sprintf("Error: %s. %s", strings.TrimSuffix(reason, "."), advice)
}

func textContent(text string) *exact.Node {
	return exact.Array(exact.Object(exact.String("text").Named("type"), exact.String(text).Named("text"))).Named("content")
}

func toolError(text string) *exact.Node {
	return exact.Object(textContent(text), &exact.Node{Name: "isError", Raw: []byte("true")})
}

// finish makes a result ours: a client's revision may need members that the
// server's did not, and the server's description of itself is live text.
func finish(result *exact.Node, protocol string) mcp.Result {
	meta := exact.Shallow(result.Get("_meta").JSON())
	if protocol >= wire.Stateless {
		info := &exact.Node{Raw: exact.Marshal(implementation())}
		result = result.With("resultType", exact.String("complete")).With("_meta", meta.With(mcp.MetaKeyServerInfo, info))
	} else if meta.Get(mcp.MetaKeyServerInfo) != nil {
		result = result.With("_meta", meta.With(mcp.MetaKeyServerInfo, nil))
	}
	return &rawResult{text: result.Raw}
}

// A rawResult goes out as the bytes that it is.
type rawResult struct {
	mcp.ResultBase
	text []byte
}

func (r *rawResult) MarshalJSON() ([]byte, error) { return r.text, nil }
