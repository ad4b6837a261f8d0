package gateway

import (
	"context"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/wire"
	"github.com/mcpctl/mcpctl/mcpclient"
	"github.com/mcpctl/mcpctl/state"
)

// A turn is an agent's request for a tool, a prompt or a resource. It begins a call, or continues one.
type turn struct {
	agent interface {
		ProtocolVersion() string
		ClientCapabilities() *mcp.ClientCapabilities
	}
	session      *mcp.ServerSession
	meta         mcp.Meta
	method, name string
	arguments    []byte

	// These continue a call.
	ticket    string
	responses mcp.InputResponseMap
}

// work takes a turn through the gate, and returns the result for the agent.
type work func(context.Context) (*exact.Node, error)

// take does the work of a turn, with ways to reach the agent meanwhile. mayAsk is false if it will have no questions.
func (h *handler) take(ctx context.Context, t *turn, mayAsk bool, work work) (*exact.Node, error) {
	if t.ticket != "" {
		return h.resume(ctx, t)
	}
	if mayAsk && t.isStateless() {
		return h.begin(ctx, t, work).follow(ctx, t, &h.waiting)
	}
	if mayAsk {
		ctx = wire.WithRootsChanges(ctx, visitOf(ctx).rootsChanges.Load())
		ctx = withAsker(ctx, t.inputs(), h.askInSession(t.session))
	}
	if t.meta["progressToken"] != nil {
		outer := ctx
		ctx = mcpclient.WithProgress(ctx, func(p mcpclient.Progress) { t.report(outer, p) })
	}
	return work(ctx)
}

func (h *handler) resume(ctx context.Context, t *turn) (*exact.Node, error) {
	c := h.waiting.take(t.ticket, t.topic(ctx))
	if c == nil {
		const message = "requestState is unknown, has been used, or belongs to another request"
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: message}
	}
	complete := c.answer(t)
	if !complete {
		return h.waiting.park(c)
	}
	return c.follow(ctx, t, &h.waiting)
}

func (t *turn) isStateless() bool { return t.agent.ProtocolVersion() >= wire.Stateless }

func (t *turn) inputs() []state.Input { return inputsOf(t.agent.ClientCapabilities()) }

// topic identifies who wants what. It is the same in all the turns of one call.
func (t *turn) topic(ctx context.Context) string {
	caller := mcpclient.CallerOf(ctx)
	arguments, _ := exact.Parse(t.arguments) // a client may write them in another order the next time
	if arguments == nil {
		arguments = exact.Object()
	}
	return exact.Digest(fmt.Appendf(nil, "%q %q %q %q %q %s",
		caller.Name, caller.Session, caller.Groups, t.method, t.name, exact.Key(arguments)))
}

// report passes progress on, if the agent has asked for it.
func (t *turn) report(ctx context.Context, p mcpclient.Progress) {
	if token := t.meta["progressToken"]; token != nil {
		_ = t.session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
			ProgressToken: token, Progress: p.Progress, Total: p.Total, Message: p.Message,
		})
	}
}
