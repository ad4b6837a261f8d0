package mcpclient

import (
	"context"
	"errors"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/session"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/state"
)

const mayHaveRun = "The call was sent once and may have run."

// converse sends the call and releases its place. For as long as the server answers with a request
// for input, it gets that from the caller and continues the call, through the gate each time.
func (c *call) converse(ctx context.Context, place *lease) (*Result, error) {
	var continuation []byte
	mayReconnect := true
	for {
		conn := place.Conn
		interview := c.interview(ctx, conn)
		raw, members, err := c.send(ctx, place, interview, continuation)
		switch {
		case mayReconnect && continuation == nil && StatusOf(err) == StatusNotSent && !conn.Alive():
			// The server has not seen the call, as when its session had expired.
			mayReconnect = false
			place, err = c.admit(ctx)
			if err != nil {
				return nil, err
			}
			continue
		case err != nil && continuation != nil && StatusOf(err) != StatusUncertain:
			return nil, c.brokenOff(err)
		case err != nil:
			return nil, err
		case exact.Text(members["resultType"]) != "input_required":
			return c.result(raw, members, conn, c.client.opts.Reveal && c.client.narrowed(ctx).Reveal)
		}

		continuation, err = interview.continuation(ctx, members)
		if err != nil {
			return nil, failure(StatusUncertain, "%s made a request for input that was not answered", c.approval.address).
				because(err).advise(mayHaveRun)
		}
		place, err = c.admit(ctx)
		if err != nil {
			return nil, c.brokenOff(err)
		}
	}
}

// brokenOff is the error of a call that could not be continued. It is not one that was never sent, whatever err says.
func (c *call) brokenOff(err error) error {
	if e, ok := errors.AsType[*Error](err); ok {
		err = &Error{Reason: e.Reason, Cause: e.Cause}
	}
	return failure(StatusUncertain, "%s asked for input, and then could not be continued", hidden.Escape(c.subject())).
		because(err).advise(mayHaveRun)
}

// send sends one round of the call, and releases its place. It returns the result, and the members of that.
func (c *call) send(ctx context.Context, place *lease, interview interview, continuation []byte) (
	[]byte, map[string][]byte, error,
) {
	defer place.Release()
	a, conn := c.approval, place.Conn
	clock := &clock{policy: &a.Policy, waitedUntil: conn.WaitedUntil}
	ctx, stop := clock.run(ctx)
	defer stop()
	message := session.Call{
		Method:   c.method,
		Name:     c.header(),
		Params:   append(c.params(c.parsed), continuation...),
		Headers:  a.headerValues(c.parsed),
		Mutates:  a.Policy.Mutates(),
		Progress: conn.relay(c.updates, clock),
		Inputs:   interview.inputs,
	}
	if len(interview.inputs) > 0 {
		message.Answer = interview.one
	}
	raw, sent, err := conn.Call(ctx, message)
	if err != nil {
		return nil, nil, c.unanswered(err, sent, clock)
	}
	members, err := a.readResult(raw)
	return raw, members, err
}

// result checks and redacts the last word of a server.
func (c *call) result(raw []byte, members map[string][]byte, conn *connection, reveal bool) (*Result, error) {
	a := c.approval
	result := &Result{Raw: raw, IsError: string(members["isError"]) == "true"}
	if !isComplete(members) {
		const reason = "%s answered with a task, or another kind of result that mcpctl does not follow"
		return nil, failure(StatusUncertain, reason, a.address).advise(mayHaveRun)
	}
	if c.kind == state.KindTool && !result.IsError {
		if err := a.checkStructured(members["structuredContent"], conn.secrets); err != nil {
			return nil, err.advise(mayHaveRun)
		}
	}
	if !reveal {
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
func (c *call) unanswered(err error, sent bool, clock *clock) error {
	a := c.approval
	rpc, answered := errors.AsType[*session.RPCError](err)
	switch {
	case !sent:
		return unreachable(a.Server, err)
	case answered && len(rpc.Needs()) > 0:
		return failure(StatusRefused, "%s did not run, for want of an input", a.address).because(a.lacks(rpc.Needs()...))
	case answered && c.method == methodRead && (rpc.InvalidParams() || rpc.ResourceNotFound()):
		return failure(StatusArguments, "the server does not have the %s", a.address).because(err)
	case answered && rpc.InvalidParams():
		rejected := failure(StatusArguments, "the server rejected the arguments of %s", a.address).because(err)
		rejected.Rejection = rpc.Message()
		return rejected
	case errors.Is(err, errTimeout):
		return failure(StatusUncertain, "%s gave no answer within its %s", a.address, clock.limit()).
			because(err).advise(mayHaveRun)
	}
	return failure(StatusUncertain, "%s gave no result", a.address).because(err).advise(mayHaveRun)
}
