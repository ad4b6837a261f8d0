package gateway

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpctl/mcpctl/internal/advice"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/fit"
	"github.com/mcpctl/mcpctl/mcpclient"
	"github.com/mcpctl/mcpctl/state"
)

// call answers a tools/call. Whatever goes wrong in the gate or beyond is a tool error, which a model can read.
func (h *handler) call(ctx context.Context, r *mcp.CallToolRequest) (*exact.Node, error) {
	name, arguments := r.Params.Name, r.Params.Arguments
	if string(arguments) == "null" {
		arguments = nil
	}
	v := h.current(ctx)
	server, tool, known := v.Resolve(name)
	switch {
	case v.reading.Err != nil:
		h.refuse(ctx, v.meant(name), arguments, v.problem())
		return toolError("Refused: " + v.problem() + ". The call was not sent; it may be tried again later."), nil
	case h.artifacts != nil && name == artifactTool:
		return h.artifacts.fetch(visitOf(ctx), arguments), nil
	case !known:
		h.refuse(ctx, v.meant(name), arguments, "it is not an approved tool")
		return toolError(v.withNotice(fmt.Sprintf("Error: there is no approved tool named %q. "+
			"The call was not sent. Use a name from the list of tools.", name), " ")), nil
	}

	t := &turn{r, r.Session, r.Params.Meta, "tools/call", name, arguments, r.Params.RequestState, r.Params.InputResponses}
	return h.take(ctx, t, v.mayAsk(server, tool), func(ctx context.Context) (*exact.Node, error) {
		start := time.Now()
		result, err := h.client.Call(ctx, server, tool, arguments)
		h.logCall(ctx, subject{server: server, name: tool}, time.Since(start), err)
		switch {
		case mcpclient.StatusOf(err) == mcpclient.StatusDrift:
			h.refresh(ctx)
			return toolError(v.withNotice(forModel(err), " ")), nil
		case result == nil:
			return t.failed(err)
		}
		fitted := fit.ToolResult(exact.Shallow(result.Raw), r.ProtocolVersion(), v.listed(name))
		if h.artifacts != nil {
			return h.artifacts.shorten(visitOf(ctx), fitted), nil
		}
		return fitted, nil
	})
}

// failed reports a call without a result. Where only the client can mend that, the protocol has an error for it.
func (t *turn) failed(err error) (*exact.Node, error) {
	missing, lacksInput := errors.AsType[*mcpclient.MissingInput](err)
	if !lacksInput || !missing.Forwarded || !t.isStateless() || mcpclient.StatusOf(err) != mcpclient.StatusRefused {
		return toolError(forModel(err)), nil
	}
	required := make(map[state.Input]struct{})
	for _, input := range missing.Inputs {
		required[input] = struct{}{}
	}
	data := fmt.Appendf(nil, `{"requiredCapabilities":%s}`, exact.Marshal(required))
	return nil, &jsonrpc.Error{Code: mcp.CodeMissingRequiredClientCapabilities, Message: reasonOf(err), Data: data}
}

// refuse records a call that has no tool to take to the gate.
func (g *Gateway) refuse(ctx context.Context, tool subject, arguments []byte, reason string) {
	g.client.RecordRefusal(ctx, tool.String(), arguments)
	g.logCall(ctx, tool, 0, &mcpclient.Error{Status: mcpclient.StatusRefused, Reason: reason})
}

// reasonOf leaves out an error's cause, which may hold text that nobody approved.
func reasonOf(err error) string {
	e, ok := errors.AsType[*mcpclient.Error](err)
	if !ok {
		return "the gateway could not make the call"
	}
	if missing, ok := errors.AsType[*mcpclient.MissingInput](err); ok {
		return e.Reason + ": " + missing.Error()
	}
	if e.Rejection != "" {
		return e.Reason + ": " + strings.TrimSuffix(e.Rejection, ".")
	}
	return strings.TrimSuffix(e.Reason, ".")
}

// forModel says why a call failed, and what to do next.
func forModel(err error) string {
	next := "The call was not sent. Do not retry: no corrected call can succeed until an operator acts."
	switch mcpclient.StatusOf(err) {
	case mcpclient.StatusArguments:
		next = "The tool did not run. Correct the arguments and call again: a corrected call can succeed."
	case mcpclient.StatusNotSent:
		next = "The call was not sent. It is safe to retry the same call later."
	case mcpclient.StatusUncertain:
		next = "The call was sent and may have run. Check its effect before you retry."
	}
	switch {
	case errors.Is(err, mcpclient.ErrArgumentLimit):
		next = "The call was not sent. A corrected call within that limit can succeed."
	case errors.Is(err, mcpclient.ErrDeclined):
		next = "The call was not sent. Do not try it again, or another way to the same end, unless the user asks you to."
	case errors.Is(err, mcpclient.ErrUnconfirmed):
		next = `The call was not sent, because this client does not support elicitation. The user can run "mcpctl call".`
	}
	return strings.TrimSpace(fmt.Sprintf("Error: %s. %s %s", reasonOf(err), next, advice.Flag(err)))
}

// textContent returns the content member of a result that is one text.
func textContent(text string) *exact.Node {
	block := exact.Object(exact.String("text").Named("type"), exact.String(text).Named("text"))
	return exact.Array(block).Named("content")
}

func toolError(text string) *exact.Node {
	return exact.Object(textContent(text), &exact.Node{Name: "isError", Raw: []byte("true")})
}
