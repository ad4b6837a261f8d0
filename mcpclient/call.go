package mcpclient

import (
	"cmp"
	"context"
	"encoding/json"
	"sync/atomic"
	"time"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/state"
)

// Check runs the gate for a call as far as it goes without a connection.
// It starts nothing, needs no credential, asks nobody and records nothing.
func (c *Client) Check(server, tool string, arguments json.RawMessage) error {
	return c.CheckContext(context.Background(), server, tool, arguments)
}

// CheckContext is [Client.Check] for the caller, and under the narrowing, of a context.
func (c *Client) CheckContext(ctx context.Context, server, tool string, arguments json.RawMessage) error {
	call := &call{client: c, request: request{methodCall, state.KindTool, server, tool, orNone(arguments)}}
	if err := call.decide(ctx); err != nil {
		return err
	}
	return call.approval.server.verified()
}

// Call sends one call through the gate, at most once. arguments is a JSON object, or nil for none.
//
// If the tool answers with isError, Call returns the result and an error of
// [StatusToolError]. With any other error the result is nil.
func (c *Client) Call(ctx context.Context, server, tool string, arguments json.RawMessage) (*Result, error) {
	return c.perform(ctx, request{methodCall, state.KindTool, server, tool, orNone(arguments)})
}

func (c *Client) perform(ctx context.Context, r request) (*Result, error) {
	call := &call{client: c, request: r}
	if report, wanted := ctx.Value(progressKey{}).(func(Progress)); wanted {
		return reporting(report, func(updates chan<- Progress) (*Result, error) {
			call.updates = updates
			return call.run(ctx)
		})
	}
	return call.run(ctx)
}

// A call is one request on its way through the gate.
type call struct {
	request
	client  *Client
	updates chan<- Progress // nil if nobody wants them

	// These are set as far as the call gets.
	approval  *approval
	parsed    *exact.Node
	confirmed string       // see [call.consent]
	rounds    atomic.Int32 // how often the server has asked for input
}

// run makes the call, and records it whatever its end.
func (c *call) run(ctx context.Context) (result *Result, err error) {
	if err := c.client.begin(); err != nil {
		return nil, err
	}
	defer c.client.calls.Done()

	start := time.Now()
	place, err := c.admit(ctx)
	entry := c.client.log.entry(ctx, start, c.subject(), c.approval, c.parsed, c.arguments)
	defer func() { entry.finish(StatusOf(err)) }()
	if err != nil {
		return nil, err
	}
	if err := entry.intend(); err != nil {
		place.Release()
		return nil, failure(StatusError, "the call to %s was not made, because it could not be recorded",
			c.approval.address).because(err)
	}
	return c.converse(ctx, place)
}

// admit passes the whole gate, and returns a place on a connection where the tool is the approved one.
func (c *call) admit(ctx context.Context) (place *lease, err error) {
	for {
		if err := c.decide(ctx); err != nil {
			return nil, err
		}
		if c.needsConfirmation() {
			if err := c.confirm(ctx); err != nil {
				return nil, err
			}
			continue // the lock and the files may have changed while the person thought
		}
		place, err = c.recheck(ctx)
		// A reload sends the calls that are waiting for their turn through the gate again.
		if !isReloaded(err) {
			return place, err
		}
	}
}

// decide is the part of the gate that needs neither a person nor a connection.
func (c *call) decide(ctx context.Context) (err error) {
	c.parsed = nil
	c.approval, err = c.client.gate.Load().approveRequest(&c.request)
	if err != nil {
		return err
	}
	// The groups come first, since other refusals tell of the tool.
	if err := c.approval.admits(CallerOf(ctx)); err != nil {
		return err
	}
	if err := c.approval.availableTo(ctx); err != nil {
		return err
	}
	if c.method != methodCall {
		c.parsed = exact.Shallow(c.arguments) // they are of our own making
		return nil
	}
	c.parsed, err = c.approval.checkArguments(c.arguments)
	return err
}

// recheck is the part of the gate that needs a connection.
func (c *call) recheck(ctx context.Context) (*lease, error) {
	maxAge := c.client.opts.Recheck
	maxAge = min(maxAge, cmp.Or(c.client.narrowed(ctx).Recheck, maxAge))
	place, live, err := c.client.checked(ctx, c.approval.server, maxAge)
	if err != nil {
		return nil, err
	}
	switch c.method {
	case methodCall:
		err = c.match(ctx, place.Conn, live)
	case methodPrompt:
		err = c.approval.matchPrompt(ctx, place.Conn)
	}
	if err != nil {
		place.Release()
		return nil, err
	}
	return place, nil
}

// match gives a server that has just started a moment to list the tool, if it lacks it.
func (c *call) match(ctx context.Context, conn *connection, live *listing) (err error) {
	for live.catalog.Tools[c.name] == nil && conn.AwaitTools(ctx, live.changes) {
		live, err = c.client.recent(ctx, conn, live.began)
		if err != nil {
			return unreachable(c.server, err)
		}
	}
	return c.approval.match(live)
}
