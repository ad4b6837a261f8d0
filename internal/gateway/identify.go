package gateway

import (
	"context"
	"reflect"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpctl/mcpctl/internal/gateway/identity"
	"github.com/mcpctl/mcpctl/internal/wire"
	"github.com/mcpctl/mcpctl/mcpclient"
)

const methodListen = "subscriptions/listen"

// identify gives each request a context that has its caller and its visit, and that ends when nobody wants the answer.
func (g *Gateway) identify(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		caller, v, leave, err := g.arrive(ctx, method, request)
		if err != nil {
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: err.Error()}
		}
		defer leave()

		wanted := v.life
		if alone, ok := ctx.Value(requestKey{}).(context.Context); ok {
			wanted = alone
		}
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		stop := context.AfterFunc(wanted, cancel)
		defer stop()

		ctx = mcpclient.WithCaller(ctx, caller)
		ctx = wire.WithTrace(ctx, traceOf(request))
		ctx = mcpclient.WithRestarts(ctx, func(r mcpclient.Restart) {
			g.logRestart(caller, r)
			v.noteRestart(r)
		})
		result, err := next(context.WithValue(ctx, visitKey{}, v), method, request)
		if raw, ok := result.(*rawResult); ok && method == "tools/call" {
			raw.text = v.tellRestarts(raw.text)
		}
		return result, err
	}
}

// arrive finds the visit that a request belongs to. In a session, ctx is that of the request that opened it.
func (g *Gateway) arrive(ctx context.Context, method string, request mcp.Request) (
	caller mcpclient.Caller, v *visit, leave func(), err error,
) {
	caller = mcpclient.CallerOf(ctx)
	session := request.GetSession().(*mcp.ServerSession)
	if session.ID() != "" && method != "initialize" {
		v = g.visits.find(caller.Name, session.ID())
		if v == nil {
			return caller, nil, nil, mcp.ErrSessionMissing
		}
		return *v.caller.Load(), v, func() {}, nil // the endpoint has counted the request
	}

	caller.Client = clientOf(request)
	switch {
	case caller.Local:
		return caller, g.local, func() {}, nil
	case session.ID() != "":
		caller.Session = session.ID()
		v, leave, err = g.visits.enter(caller, session, inSession)
		return caller, v, leave, err
	case identity.IsCommon(caller.Name):
		caller.Session = caller.Host + " " + caller.Client
	}
	p := passing
	if method == methodListen {
		p = listening
	}
	v, leave, err = g.visits.enter(caller, nil, p)
	return caller, v, leave, err
}

// traceOf prefers what a message says of itself to the headers of the request that carried it.
func traceOf(request mcp.Request) wire.Trace {
	var trace wire.Trace
	// A request without params has a nil pointer for them.
	if params := request.GetParams(); params != nil && !reflect.ValueOf(params).IsNil() {
		parent, _ := params.GetMeta()[wire.TraceParent].(string)
		state, _ := params.GetMeta()[wire.TraceState].(string)
		trace = wire.ParseTrace(parent, state)
	}
	if extra := request.GetExtra(); extra != nil && trace.Parent == "" {
		state := strings.Join(extra.Header.Values(wire.TraceState), ",")
		trace = wire.ParseTrace(extra.Header.Get(wire.TraceParent), state)
	}
	return trace
}

// clientOf returns the name that a client gives itself, cut to a length that is fit for a log.
func clientOf(request mcp.Request) string {
	const longest = 100
	var info *mcp.Implementation
	if params, ok := request.GetParams().(*mcp.InitializeParams); ok && params != nil {
		info = params.ClientInfo
	} else if r, ok := request.(interface{ ClientInfo() *mcp.Implementation }); ok {
		info = r.ClientInfo()
	}
	if info == nil {
		return ""
	}
	return strings.Clone(cut(info.Name, 0, longest))
}
