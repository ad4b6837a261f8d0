package mcpclient

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// A Confirmer asks a person whether a tool may be called with exactly these arguments.
// It must return when ctx is done.
type Confirmer func(ctx context.Context, tool Tool, arguments json.RawMessage) (yes bool, err error)

type confirmKey struct{}

// WithConfirm returns a context in which [Client.Call] can call the tools whose policy says Confirm.
// ask runs on the goroutine of the call, after the rest of the gate and before any connection is made.
func WithConfirm(ctx context.Context, ask Confirmer) context.Context {
	return context.WithValue(ctx, confirmKey{}, ask)
}

// patience is how long a person, or a model, may take over one answer.
const patience = 10 * time.Minute

var errNoAnswer = errors.New("no answer came within 10 minutes")

// awaiting returns the context in which a caller is asked for something.
func (c *Client) awaiting(ctx context.Context) (_ context.Context, release func()) {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errNoAnswer)
	stop := context.AfterFunc(c.life, cancel)
	return ctx, func() {
		stop()
		cancel()
	}
}

// consent identifies what a yes is given to: this tool as it is locked, and the arguments as they would be sent.
func (c *call) consent() string { return c.approval.digest() + exact.Digest(c.parsed.Raw) }

func (c *call) needsConfirmation() bool {
	return c.approval.Policy.Confirm && c.confirmed != c.consent()
}

func (c *call) confirm(ctx context.Context) error {
	a := c.approval
	ask, _ := ctx.Value(confirmKey{}).(Confirmer)
	if ask == nil {
		return failure(StatusRefused, "%s needs a person's yes for each call, and there is nobody to ask", a.address).
			advise("Nothing was sent.").as(ErrUnconfirmed)
	}
	ctx, release := c.client.awaiting(ctx)
	defer release()
	yes, err := ask(ctx, a.Tool, exact.Compact(c.parsed.Raw))
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	switch {
	case err != nil:
		return failure(StatusRefused, "the call to %s was not confirmed", a.address).
			because(err).advise("Nothing was sent.").as(ErrDeclined)
	case !yes:
		return failure(StatusRefused, "the call to %s was declined", a.address).advise("Nothing was sent.").as(ErrDeclined)
	}
	c.confirmed = c.consent()
	return nil
}
