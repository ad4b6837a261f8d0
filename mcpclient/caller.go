package mcpclient

import (
	"context"

	"github.com/mcpctl/mcpctl/internal/pool"
	"github.com/mcpctl/mcpctl/internal/wire"
)

// A Caller is whom a call is made for, in a program that serves several.
//
// Callers that differ in Name or Session get a connection each, so none sees what another has left in a server.
// Only a server that says shared = true has one for all.
type Caller struct {
	// Name is who the caller has proved to be.
	Name string
	// Session tells apart the conversations of one caller. It is never recorded.
	Session string
	// Groups decide which of the tools that name groups the caller may use.
	Groups []string
	// Local marks the user who runs this program, whom groups do not bind.
	Local bool

	// Client is the program that the caller says it uses, and Host is its address. Both are only for the audit log.
	Client, Host string
}

type callerKey struct{}

// WithCaller returns a context whose calls are made for caller.
func WithCaller(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// CallerOf returns the caller of a context. Without [WithCaller], that is the local user.
func CallerOf(ctx context.Context) Caller {
	if caller, given := ctx.Value(callerKey{}).(Caller); given {
		return caller
	}
	return Caller{Local: true}
}

// WithTrace returns a context whose calls pass a W3C trace context on to their servers, and have its id in the audit
// log. state may be empty. A parent that is not valid is ignored, as the standard asks.
func WithTrace(ctx context.Context, parent, state string) context.Context {
	return wire.WithTrace(ctx, wire.ParseTrace(parent, state))
}

// Hold keeps the servers that a caller uses running, with their state, until release is called once.
// They are then stopped neither for idleness nor to make room.
func (c *Client) Hold(caller Caller) (release func()) { return c.pool.Hold(caller.user()) }

// End closes a caller's own connections, as soon as no call is using them, and forgets the caller.
func (c *Client) End(caller Caller) { c.pool.End(caller.user()) }

func (c Caller) user() pool.User { return pool.User{Owner: c.Name, Session: c.Session} }

// MayUse reports whether the groups of a tool's policy admit the caller.
func (c Caller) MayUse(tool Tool) bool { return c.Local || tool.Policy.Admits(c.Groups) }

// admits refuses a caller who is in none of the tool's groups.
func (a *approval) admits(caller Caller) error {
	if caller.MayUse(a.Tool) {
		return nil
	}
	return failure(StatusRefused, "%s is not for any of this caller's groups", a.address)
}
