package gateway

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/mcpclient"
	"github.com/mcpctl/mcpctl/state"
)

// Prompts and resources have no error that a model reads, so what goes wrong here is a JSON-RPC error.

func (h *handler) prompt(ctx context.Context, r *mcp.GetPromptRequest) (*exact.Node, error) {
	p := r.Params
	t := &turn{r, r.Session, p.Meta, "prompts/get", p.Name, exact.Marshal(p.Arguments), p.RequestState, p.InputResponses}
	v := h.current(ctx)
	server, name, known := v.content.Resolve(p.Name)
	if !known {
		return nil, h.unknown(ctx, v, state.KindPrompt, p.Name)
	}
	return h.take(ctx, t, v.mayAsk(server, ""), func(ctx context.Context) (*exact.Node, error) {
		start := time.Now()
		result, err := h.client.Prompt(ctx, server, name, p.Arguments)
		return h.relay(ctx, subject{"prompt", server, name}, start, result, err)
	})
}

func (h *handler) read(ctx context.Context, r *mcp.ReadResourceRequest) (*exact.Node, error) {
	p := r.Params
	t := &turn{r, r.Session, p.Meta, "resources/read", p.URI, nil, p.RequestState, p.InputResponses}
	v := h.current(ctx)
	server, known := v.content.Locate(p.URI)
	if !known {
		return nil, t.notFound(h.unknown(ctx, v, state.KindResource, p.URI))
	}
	return h.take(ctx, t, v.mayAsk(server, ""), func(ctx context.Context) (*exact.Node, error) {
		start := time.Now()
		result, err := h.client.ReadResource(ctx, server, p.URI)
		contents, err := h.relay(ctx, subject{kind: "resource", server: server}, start, result, err)
		if err != nil {
			return nil, t.notFound(err)
		}
		return uncached(contents, r.ProtocolVersion()), nil
	})
}

// notFound gives the refusal of a URI the form that the client's revision has for an unknown one.
func (t *turn) notFound(err error) error {
	const codeBeforeStateless = -32002
	refusal, ok := errors.AsType[*jsonrpc.Error](err)
	if !ok || refusal.Code != jsonrpc.CodeInvalidParams {
		return err
	}
	refusal.Data = exact.Marshal(map[string]string{"uri": t.name})
	if !t.isStateless() {
		refusal.Code = codeBeforeStateless
	}
	return refusal
}

func (h *handler) complete(ctx context.Context, p *mcp.CompleteParams) (*exact.Node, error) {
	if p.Ref == nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "ref is missing"}
	}
	v := h.current(ctx)
	of := mcpclient.Completion{Argument: p.Argument.Name, Value: p.Argument.Value}
	if p.Context != nil {
		of.Given = p.Context.Arguments
	}
	var server string
	var known bool
	if p.Ref.URI != "" {
		of.Kind = state.KindResourceTemplate
		of.Name = p.Ref.URI
		server, known = v.content.Locate(p.Ref.URI)
	} else {
		of.Kind = state.KindPrompt
		server, of.Name, known = v.content.Resolve(p.Ref.Name)
	}
	if !known {
		return nil, h.unknown(ctx, v, of.Kind, p.Ref.URI+p.Ref.Name)
	}
	start := time.Now()
	result, err := h.client.Complete(ctx, server, of)
	return h.relay(ctx, subject{kind: "completion", server: server}, start, result, err)
}

// unknown records and returns the refusal of what no server is allowed to offer.
func (h *handler) unknown(ctx context.Context, v *view, kind state.Kind, name string) error {
	if v.reading.Err != nil {
		return &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: v.problem()}
	}
	h.client.RecordRefusal(ctx, string(kind)+" "+name, nil)
	refusal := &mcpclient.Error{Status: mcpclient.StatusRefused, Reason: "it is not approved"}
	h.logCall(ctx, subject{kind: string(kind)}, 0, refusal)
	message := fmt.Sprintf("%q is not an approved %s of exactly one server.", name, kind)
	return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: v.withNotice(message, " ")}
}

// relay logs how a request has ended, and returns that for the agent.
func (h *handler) relay(ctx context.Context, of subject, start time.Time, result *mcpclient.Result, err error) (
	*exact.Node, error,
) {
	h.logCall(ctx, of, time.Since(start), err)
	switch status := mcpclient.StatusOf(err); {
	case result != nil:
		return exact.Shallow(result.Raw), nil
	case status == mcpclient.StatusArguments || status == mcpclient.StatusRefused:
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: reasonOf(err)}
	}
	return nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: reasonOf(err)}
}
