package mcpclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/mcpctl/mcpctl/internal/pool"
	"github.com/mcpctl/mcpctl/internal/secret"
	"github.com/mcpctl/mcpctl/internal/session"
)

// A connection is a session in the pool. It refers to no lock, so it can outlive any number of them.
type connection struct {
	*session.Session
	address string
	secrets *secret.Redactor
	denied  func() // gives the hint of a sandbox, once; nil without one

	logEnd func() // acts once; nil without a log

	mu      sync.Mutex
	listing *listing // the latest, which may still be under way
	listed  *listing // the latest that has succeeded
}

type lease = pool.Lease[*connection]

// Close implements [pool.Conn].
func (c *connection) Close() {
	if c.logEnd != nil {
		c.logEnd()
	}
	c.Session.Close()
	<-c.latest().done
}

// checked returns a place on the connection that the caller of ctx has to s, which must be released,
// and a listing made on that same connection at most maxAge before the call got its turn.
func (c *Client) checked(ctx context.Context, s *server, maxAge time.Duration) (*lease, *listing, error) {
	place, live, err := c.tryChecked(ctx, s, maxAge)
	// Only a connection that died while it was idle gets a second try. No call has been sent.
	if errors.Is(err, errWentStale) {
		place, live, err = c.tryChecked(ctx, s, maxAge)
	}
	if err != nil {
		return nil, nil, notReached(s.address, err)
	}
	if s.gate.isReplaced() {
		place.Release()
		return nil, nil, pool.ErrWithdrawn
	}
	visit(ctx, place)
	return place, live, nil
}

// notReached is [unreachable] for an error that may be the pool's own, whose words a model may read.
func notReached(address string, err error) error {
	switch {
	case errors.Is(err, pool.ErrFull):
		return failure(StatusNotSent, "%s cannot be started: %v", address, err).as(ErrChildren)
	case errors.Is(err, pool.ErrOwnerFull):
		return failure(StatusNotSent, "%s cannot be started: %v", address, err).as(ErrChildrenPerCaller)
	}
	return unreachable(address, err)
}

// The kinds of error for a server that finds no room, because every child that could give way is held.
var (
	// ErrChildren reports that [Options.MaxChildren] is reached.
	ErrChildren = errors.New("too many children")
	// ErrChildrenPerCaller reports that [Options.MaxChildrenPerCaller] is reached.
	ErrChildrenPerCaller = errors.New("too many children for one caller")
)

// pooledAs identifies a connection that may serve s. One that was shared is never left to one caller, nor the reverse.
func (s *server) pooledAs() string {
	if s.shared() {
		return s.version() + " shared"
	}
	return s.version()
}

var errWentStale = errors.New("its connection no longer works")

func (c *Client) tryChecked(ctx context.Context, s *server, maxAge time.Duration) (*lease, *listing, error) {
	user := CallerOf(ctx).user()
	place, err := c.pool.Acquire(ctx, &pool.Request[*connection]{
		Server:    s.address,
		User:      user,
		Shared:    s.shared(),
		Version:   s.pooledAs(),
		Child:     s.locked.Launch.Stdio != nil,
		MaxCalls:  cmp.Or(s.locked.Options.MaxConcurrency, c.opts.MaxCalls),
		MaxTotal:  s.locked.Options.MaxConcurrency,
		Dial:      func(ctx context.Context) (*connection, error) { return c.dial(ctx, s, user.Owner) },
		Withdrawn: s.gate.replaced,
	})
	if err != nil {
		return nil, nil, err
	}
	oldest := time.Now().Add(-max(maxAge, 0))
	switch {
	case place.Fresh:
		oldest = time.Time{} // it was listed as it opened, just now
	case oldest.Before(s.gate.since):
		oldest = s.gate.since // in a listing from before the lock, an approved change would look like drift
	}
	live, err := c.recent(ctx, place.Conn, oldest)
	switch {
	case err == nil:
		return place, live, nil
	case ctx.Err() != nil:
		place.Release()
		return nil, nil, err
	}
	place.Discard()
	return nil, nil, fmt.Errorf("%w: %w", errWentStale, err)
}
