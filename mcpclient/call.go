package mcpclient

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/mcpctl/mcpctl/internal/audit"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/session"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/state"
)

const mayHaveRun = "The call was sent once and may have run."

var errTimeout = errors.New("timed out")

// Check runs the gate for a call as far as it goes without a connection.
// It starts nothing, needs no credential and records nothing.
func (c *Client) Check(server, tool string, arguments json.RawMessage) error {
	a, _, err := c.gate.Load().admit(server, tool, orNone(arguments))
	if err != nil {
		return err
	}
	return a.server.pinned()
}

// Call sends one call through the gate, at most once. arguments is a JSON object, or nil for none.
//
// If the tool answers with isError, Call returns the result and an error of
// [StatusToolError]. With any other error the result is nil.
func (c *Client) Call(ctx context.Context, server, tool string, arguments json.RawMessage) (result *Result, err error) {
	arguments = orNone(arguments)
	start := time.Now()
	var a *approval
	var parsed *exact.Node
	var conn *connection
	var live *listing
	// A reload sends the calls that are waiting for their turn through the gate again.
	for err = errReloaded; errors.Is(err, errReloaded); {
		if a, parsed, err = c.gate.Load().admit(server, tool, arguments); err == nil {
			conn, live, err = c.pool.checked(ctx, a.server, c.opts.Recheck)
		}
	}
	record := c.recorder(start, server+"/"+tool, a, parsed, arguments)
	defer func() {
		status := StatusOf(err)
		if lost := record(status.String(), new(int(status))); lost != nil {
			c.logError.CompareAndSwap(nil, &lost)
		}
	}()
	if err != nil {
		return nil, err
	}
	defer c.pool.release(conn)
	if err := live.match(a); err != nil {
		return nil, err
	}
	if err := record(audit.Intent, nil); err != nil {
		return nil, failure(StatusError, "the call to %s was not made, because it could not be recorded", a.address).because(err)
	}
	return c.send(ctx, conn, a, parsed)
}

func (c *Client) send(ctx context.Context, conn *connection, a *approval, arguments *exact.Node) (*Result, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, time.Duration(a.Policy.Timeout), errTimeout)
	defer cancel()
	raw, sent, err := conn.Call(ctx, session.Call{
		Tool: a.Name, Arguments: exact.Compact(arguments.Raw), Headers: a.headerValues(arguments), Progress: conn.progress(ctx),
		Mutates: slices.ContainsFunc(a.Policy.Effects, state.Effect.Mutates),
	})
	rpc, _ := errors.AsType[*session.RPCError](err)
	switch {
	case err == nil:
	case !sent:
		return nil, unreachable(a.Server, err)
	case rpc != nil && rpc.InvalidParams():
		return nil, failure(StatusArguments, "the server rejected the arguments of %s", a.address).because(err)
	case errors.Is(err, errTimeout):
		return nil, failure(StatusUncertain, "%s gave no answer within its timeout of %s", a.address, a.Policy.Timeout).because(err).advise(mayHaveRun)
	default:
		return nil, failure(StatusUncertain, "%s gave no result", a.address).because(err).advise(mayHaveRun)
	}

	result := &Result{Raw: raw}
	if err := a.checkResult(result, conn); err != nil {
		return nil, err.advise(mayHaveRun)
	}
	if !c.opts.Reveal {
		result.Raw, result.Redacted = conn.secrets.JSON(raw)
	}
	if result.IsError {
		return result, failure(StatusToolError, "%s reported an error", a.address)
	}
	return result, nil
}

func (a *approval) checkResult(result *Result, conn *connection) *Error {
	if size := int64(len(result.Raw)); size > a.Policy.MaxOutput {
		return failure(StatusUncertain, "the result of %s has %s bytes, and its max_output is %s", a.address, humanize.Comma(size), humanize.Comma(a.Policy.MaxOutput))
	}
	if err := exact.CheckDepth(result.Raw); err != nil {
		return failure(StatusUncertain, "the result of %s cannot be used: %v", a.address, err)
	}
	members, err := exact.Members(result.Raw)
	if err != nil {
		return failure(StatusUncertain, "the result of %s is not a JSON object with distinct members", a.address)
	}
	kind := members["resultType"]
	if kind != nil && exact.Text(kind) != "complete" || members["content"] == nil && (members["task"] != nil || members["inputRequests"] != nil) {
		return failure(StatusUncertain, "%s answered with a task or a request for input, which mcpctl does not follow", a.address)
	}
	result.IsError = string(members["isError"]) == "true"

	output, _ := a.output() // its error has refused the call
	if output == nil || result.IsError {
		return nil
	}
	if members["structuredContent"] == nil {
		return failure(StatusUncertain, "the result of %s lacks the structured content that its output schema promises", a.address)
	}
	structured, err := exact.Parse(members["structuredContent"])
	if err == nil {
		err = output.Validate(structured)
	}
	if err != nil {
		// The verdict quotes values, cut and escaped, so it is given only if they hold no secret.
		if conn.secrets.Within(members["structuredContent"]) {
			err = errors.New("the details are withheld, because it holds a credential")
		}
		return failure(StatusUncertain, "the result of %s does not fit its locked output schema", a.address).because(errors.New(hidden.Escape(err.Error())))
	}
	return nil
}
