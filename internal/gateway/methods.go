package gateway

import (
	"context"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/fit"
	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/internal/wire"
	"github.com/mcpctl/mcpctl/state"
)

// A handler answers for tools, prompts and resources in place of the SDK, whose types would drop unknown members,
// and whose AddTool panics on a schema whose type is not "object".
type handler struct {
	*Gateway
	sdk     mcp.MethodHandler
	waiting conversations
}

func (g *Gateway) handle(next mcp.MethodHandler) mcp.MethodHandler {
	h := &handler{Gateway: g, sdk: next}
	return func(ctx context.Context, method string, request mcp.Request) (result mcp.Result, err error) {
		err = rescue.Call(func() error {
			result, err = h.dispatch(ctx, method, request)
			return err
		})
		if _, panicked := errors.AsType[*rescue.Panic](err); panicked {
			g.opts.Log.Error("request failed", "error", err.Error())
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: "internal error"}
		}
		return result, err
	}
}

func (h *handler) dispatch(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
	var protocol string
	if r, ok := request.(interface{ ProtocolVersion() string }); ok {
		protocol = r.ProtocolVersion()
	}
	var result *exact.Node
	var err error
	switch r := request.(type) {
	case *mcp.CallToolRequest:
		result, err = h.call(ctx, r)
	case *mcp.GetPromptRequest:
		result, err = h.prompt(ctx, r)
		result = fit.PromptResult(result, protocol)
	case *mcp.ReadResourceRequest:
		result, err = h.read(ctx, r)
		result = fit.ResourceResult(result)
	case *mcp.CompleteRequest:
		result, err = h.complete(ctx, r.Params)
	case *mcp.ListToolsRequest, *mcp.ListPromptsRequest, *mcp.ListResourcesRequest, *mcp.ListResourceTemplatesRequest:
		result, err = h.list(ctx, method, protocol)
	case *mcp.SubscribeRequest, *mcp.UnsubscribeRequest:
		err = &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "subscriptions to resources are not passed on"}
	default:
		other, err := h.sdk(ctx, method, request)
		keepAgreedRevision(request, other)
		h.greet(ctx, other)
		return other, err
	}
	if err != nil {
		return nil, err
	}
	return finish(result, protocol), nil
}

// keepAgreedRevision corrects the parameters of a handshake, from which the SDK tells each later request's revision.
// A client may have asked for one that it was not given.
func keepAgreedRevision(request mcp.Request, result mcp.Result) {
	asked, isHandshake := request.GetParams().(*mcp.InitializeParams)
	if agreed, _ := result.(*mcp.InitializeResult); isHandshake && agreed != nil {
		asked.ProtocolVersion = agreed.ProtocolVersion
	}
}

// allCapabilities are those that the gateway may come to have.
func allCapabilities() *mcp.ServerCapabilities {
	return &mcp.ServerCapabilities{
		Tools:       &mcp.ToolCapabilities{ListChanged: true},
		Prompts:     &mcp.PromptCapabilities{ListChanged: true},
		Resources:   &mcp.ResourceCapabilities{ListChanged: true},
		Completions: new(mcp.CompletionCapabilities),
	}
}

// greet puts the locked instructions, and what there is to offer, into the answer to either handshake.
func (g *Gateway) greet(ctx context.Context, result mcp.Result) {
	if r, ok := result.(*mcp.InitializeResult); ok && r != nil {
		v := g.current(ctx)
		r.Instructions = v.instructions()
		r.Capabilities = v.capabilities()
	}
	if r, ok := result.(*mcp.DiscoverResult); ok && r != nil {
		v := g.current(ctx)
		r.Instructions = v.instructions()
		r.Capabilities = v.capabilities()
	}
}

func (g *Gateway) list(ctx context.Context, method, protocol string) (*exact.Node, error) {
	v, _ := g.refresh(ctx)
	if v.reading.Err != nil && !v.lacksLock() {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: v.problem()}
	}
	var list *exact.Node
	switch method {
	case "tools/list":
		list = &exact.Node{Name: "tools", Raw: v.toolsFor(protocol)}
	case "prompts/list":
		list = array(v.content.Prompts).Named("prompts")
	case "resources/list":
		list = array(v.content.Resources).Named("resources")
	default:
		list = array(v.content.Templates).Named("resourceTemplates")
	}
	return uncached(exact.Object(list), protocol), nil
}

func array(definitions []state.Definition) *exact.Node {
	var elements []*exact.Node
	for _, definition := range definitions {
		elements = append(elements, &exact.Node{Raw: exact.Compact(definition)})
	}
	return exact.Array(elements...)
}

// uncached tells a client not to keep a result, since anything can be withdrawn at any moment.
func uncached(result *exact.Node, protocol string) *exact.Node {
	if protocol < wire.Stateless {
		return result
	}
	return result.With("ttlMs", &exact.Node{Raw: []byte("0")}).With("cacheScope", exact.String("private"))
}

// finish makes a result ours: a client's revision may need members that the
// server's did not, and the server's description of itself is live text.
func finish(result *exact.Node, protocol string) mcp.Result {
	meta := exact.Shallow(result.Get("_meta").JSON())
	if protocol >= wire.Stateless {
		info := &exact.Node{Raw: exact.Marshal(implementation())}
		if result.Get("resultType") == nil {
			result = result.With("resultType", exact.String("complete"))
		}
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
