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
	last, err := c.send(ctx, place, nil)
	if StatusOf(err) == StatusNotSent && !place.Conn.Alive() {
		// The server has not seen the call, as when its session had expired.
		last, err = c.sendAgain(ctx, nil)
	}
	for err == nil && last.needsInput() {
		last, err = c.continueWithInput(ctx, last)
	}
	if err != nil {
		return nil, err
	}
	return c.result(last, c.client.opts.Reveal && c.client.narrowed(ctx).Reveal)
}

// A response is a server's result for one round of a call.
type response struct {
	session.Result
	from *connection
}

func (r response) needsInput() bool { return exact.Text(r.Members["resultType"]) == "input_required" }

func (c *call) sendAgain(ctx context.Context, continuation []byte) (response, error) {
	place, err := c.admit(ctx)
	if err != nil {
		return response{}, err
	}
	return c.send(ctx, place, continuation)
}

func (c *call) continueWithInput(ctx context.Context, asking response) (response, error) {
	continuation, err := c.interview(ctx, asking.from).continuation(ctx, asking.Members)
	if err != nil {
		return response{}, failure(StatusUncertain, "%s made a request for input that was not answered", c.approval.address).
			because(err).advise(mayHaveRun)
	}
	next, err := c.sendAgain(ctx, continuation)
	if err != nil && StatusOf(err) != StatusUncertain {
		return response{}, c.brokenOff(err)
	}
	return next, err
}

// brokenOff is the error of a call that could not be continued. It is not one that was never sent, whatever err says.
func (c *call) brokenOff(err error) error {
	if e, ok := errors.AsType[*Error](err); ok {
		err = &Error{Reason: e.Reason, Cause: e.Cause}
	}
	return failure(StatusUncertain, "%s asked for input, and then could not be continued", hidden.Escape(c.subject())).
		because(err).advise(mayHaveRun)
}

// send sends one round of the call, and releases its place.
func (c *call) send(ctx context.Context, place *lease, continuation []byte) (response, error) {
	defer place.Release()
	a, conn := c.approval, place.Conn
	interview := c.interview(ctx, conn)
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
	result, sent, err := conn.Call(ctx, message)
	if err != nil {
		return response{}, c.unanswered(err, sent, clock)
	}
	return response{result, conn}, a.checkResult(result)
}

// result checks and redacts the last word of a server.
func (c *call) result(r response, reveal bool) (*Result, error) {
	a, conn := c.approval, r.from
	result := &Result{Raw: r.Raw, IsError: string(r.Members["isError"]) == "true"}
	if !isComplete(r.Members) {
		const reason = "%s answered with a task, or another kind of result that mcpctl does not follow"
		return nil, failure(StatusUncertain, reason, a.address).advise(mayHaveRun)
	}
	if c.kind == state.KindTool && !result.IsError {
		if err := a.checkStructured(r.Members["structuredContent"], conn.secrets); err != nil {
			return nil, err.advise(mayHaveRun)
		}
	}
	if !reveal {
		result.Raw, result.Redacted = conn.secrets.JSON(r.Raw)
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
