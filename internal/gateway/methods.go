package gateway

import (
	"context"
	"errors"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/internal/wire"
)

const unavailable = "the gateway cannot read its configuration and lock"

// handle answers for tools itself. The SDK's types would drop unknown members, and its AddTool panics on a schema
// whose type is not "object".
func (g *Gateway) handle(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (result mcp.Result, err error) {
		if feature, _, _ := strings.Cut(method, "/"); feature == "prompts" || feature == "resources" {
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "only tools are served"}
		}
		err = rescue.Call(func() error {
			switch r := request.(type) {
			case *mcp.ListToolsRequest:
				result, err = g.list(ctx, r.ProtocolVersion())
			case *mcp.CallToolRequest:
				result = finish(g.call(ctx, r), r.ProtocolVersion())
			default:
				result, err = next(ctx, method, request)
				g.instruct(ctx, result)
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

// instruct puts the locked instructions into the answer to either handshake.
func (g *Gateway) instruct(ctx context.Context, result mcp.Result) {
	if r, ok := result.(*mcp.InitializeResult); ok && r != nil {
		r.Instructions = g.current(ctx).instructions()
	}
	if r, ok := result.(*mcp.DiscoverResult); ok && r != nil {
		r.Instructions = g.current(ctx).instructions()
	}
}

func (g *Gateway) list(ctx context.Context, protocol string) (mcp.Result, error) {
	v, _ := g.refresh(ctx)
	if v.reading.Err != nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: unavailable}
	}
	members := []*exact.Node{{Name: "tools", Raw: v.tools}}
	if protocol >= wire.Stateless {
		// A tool can be withdrawn at any moment, so the list may not be cached.
		uncached := &exact.Node{Name: "ttlMs", Raw: []byte("0")}
		members = append(members, uncached, exact.String("private").Named("cacheScope"))
	}
	return finish(exact.Object(members...), protocol), nil
}

// finish makes a result ours: a client's revision may need members that the
// server's did not, and the server's description of itself is live text.
func finish(result *exact.Node, protocol string) mcp.Result {
	meta := exact.Shallow(result.Get("_meta").JSON())
	if protocol >= wire.Stateless {
		info := &exact.Node{Raw: exact.Marshal(implementation())}
		result = result.With("resultType", exact.String("complete"))
		result = result.With("_meta", meta.With(mcp.MetaKeyServerInfo, info))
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
