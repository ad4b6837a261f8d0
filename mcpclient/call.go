package mcpclient

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/session"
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
	return a.server.verified()
}

// Call sends one call through the gate, at most once. arguments is a JSON object, or nil for none.
//
// If the tool answers with isError, Call returns the result and an error of
// [StatusToolError]. With any other error the result is nil.
func (c *Client) Call(ctx context.Context, server, tool string, arguments json.RawMessage) (*Result, error) {
	call := &call{client: c, server: server, tool: tool, arguments: orNone(arguments)}
	if report, wanted := ctx.Value(progressKey{}).(func(Progress)); wanted {
		return reporting(report, func(updates chan<- Progress) (*Result, error) {
			call.updates = updates
			return call.run(ctx)
		})
	}
	return call.run(ctx)
}

// A call is one [Client.Call] on its way through the gate.
type call struct {
	client       *Client
	server, tool string
	arguments    json.RawMessage
	updates      chan<- Progress // nil if nobody wants them

	// These are set as far as the call gets.
	approval *approval
	parsed   *exact.Node
}

// run makes the call, and records it whatever its end.
func (c *call) run(ctx context.Context) (result *Result, err error) {
	if err := c.client.begin(); err != nil {
		return nil, err
	}
	defer c.client.calls.Done()

	start := time.Now()
	place, err := c.admit(ctx)
	// A reload sends the calls that are waiting for their turn through the gate again.
	for isReloaded(err) {
		place, err = c.admit(ctx)
	}
	entry := c.client.log.entry(start, c.server+"/"+c.tool, c.approval, c.parsed, c.arguments)
	defer func() { entry.finish(StatusOf(err)) }()
	if err != nil {
		return nil, err
	}
	defer place.Release()

	if err := entry.intend(); err != nil {
		return nil, failure(StatusError, "the call to %s was not made, because it could not be recorded",
			c.approval.address).because(err)
	}
	return c.send(ctx, place.Conn)
}

// admit passes the whole gate, and returns a place on a connection where the tool is the approved one.
func (c *call) admit(ctx context.Context) (*lease, error) {
	var err error
	c.approval, c.parsed, err = c.client.gate.Load().admit(c.server, c.tool, c.arguments)
	if err != nil {
		return nil, err
	}
	place, live, err := c.client.checked(ctx, c.approval.server, c.client.opts.Recheck)
	if err != nil {
		return nil, err
	}
	if err := c.approval.match(live); err != nil {
		place.Release()
		return nil, err
	}
	return place, nil
}

func (c *call) send(ctx context.Context, conn *connection) (*Result, error) {
	a := c.approval
	ctx, cancel := context.WithTimeoutCause(ctx, time.Duration(a.Policy.Timeout), errTimeout)
	defer cancel()
	raw, sent, err := conn.Call(ctx, session.Call{
		Tool:      a.Name,
		Arguments: exact.Compact(c.parsed.Raw),
		Headers:   a.headerValues(c.parsed),
		Mutates:   a.Policy.Mutates(),
		Progress:  conn.relay(c.updates),
	})
	if err != nil {
		return nil, a.unanswered(err, sent)
	}

	result := &Result{Raw: raw}
	if err := a.checkResult(result, conn.secrets); err != nil {
		return nil, err.advise(mayHaveRun)
	}
	if !c.client.opts.Reveal {
		result.Raw, result.Redacted = conn.secrets.JSON(raw)
	}
	if result.IsError {
		if conn.denied != nil && mentionsDenial(result.Text()) {
			conn.denied()
		}
		return result, failure(StatusToolError, "%s reported an error", a.address)
	}
	return result, nil
}

// unanswered gives its status to the error of a call that has no result.
func (a *approval) unanswered(err error, sent bool) error {
	rpc, answered := errors.AsType[*session.RPCError](err)
	switch {
	case !sent:
		return unreachable(a.Server, err)
	case answered && rpc.InvalidParams():
		return failure(StatusArguments, "the server rejected the arguments of %s", a.address).because(err)
	case errors.Is(err, errTimeout):
		return failure(StatusUncertain, "%s gave no answer within its timeout of %s", a.address, a.Policy.Timeout).
			because(err).advise(mayHaveRun)
	}
	return failure(StatusUncertain, "%s gave no result", a.address).because(err).advise(mayHaveRun)
}
