package mcpclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/mcpctl/mcpctl/internal/launch"
	"github.com/mcpctl/mcpctl/internal/pool"
	"github.com/mcpctl/mcpctl/internal/secret"
	"github.com/mcpctl/mcpctl/internal/session"
	"github.com/mcpctl/mcpctl/state"
)

// The times that apply where a server's options give none.
const (
	defaultStartupTimeout  = state.Duration(time.Minute)
	defaultShutdownTimeout = state.Duration(5 * time.Second)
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

// dial starts or reaches a locked server for a caller, and lists its tools once.
func (c *Client) dial(ctx context.Context, s *server, caller string) (*connection, error) {
	server, err := c.launcher(s)
	if err != nil {
		return nil, err
	}
	if err := launch.Verify(c.opts.Dir, s.address, s.locked); err != nil {
		return nil, fromLaunch(err)
	}
	target, err := server.Prepare(ctx, s.locked.Pins)
	if err != nil {
		return nil, unreachable(s.address, err)
	}
	log := c.logFor(s, caller)
	if log != nil {
		logStderr(log, target)
	}
	opened, err := connect(ctx, target, s.address, s.locked, &c.opts)
	if err != nil {
		return nil, unreachable(s.address, err)
	}
	if c.opts.Recheck > 0 {
		opened.Watch()
	}
	conn := &connection{Session: opened, address: s.address, secrets: target.Values}
	if log != nil {
		conn.logLife(log)
	}
	if target.Hint != "" {
		conn.denied = sync.OnceFunc(func() { server.Warn(target.Hint) })
	}
	if _, err := c.recent(ctx, conn, time.Time{}); err != nil {
		conn.Close()
		return nil, unreachable(s.address, err)
	}
	return conn, nil
}

// CheckCredentials reports the credentials that a server lacks. It starts nothing.
func (c *Client) CheckCredentials(server string) error {
	s, err := c.gate.Load().server(server)
	if err != nil {
		return err
	}
	err = c.opts.launcher(server, s.locked.Launch, s.declared).CheckCredentials()
	if missing, ok := errors.AsType[*launch.Error](err); ok {
		return failure(StatusError, "%s", missing.Reason)
	}
	return err
}

// launcher returns how this run starts a server, unless it is held.
func (c *Client) launcher(s *server) (*launch.Server, error) {
	if c.opts.Hold != nil {
		if err := c.opts.Hold(s.address, s.locked); err != nil {
			return nil, failure(StatusDrift, "%s is held", s.address).because(err)
		}
	}
	server := c.opts.launcher(s.address, s.locked.Launch, s.declared)
	server.EmptyDir = c.opts.EmptyDir != nil && c.opts.EmptyDir(s.address, s.locked)
	server.Writable = s.writable()
	address := s.address
	server.Blocked = func(message string) {
		c.opts.Warn(address, message)
		c.log.blocked(address, message)
	}
	return server, nil
}

// connect shakes hands with a target. Of s it reads the launch, the options, and the revision that it last spoke.
func connect(ctx context.Context, target *launch.Target, address string, s *state.Server, o *Options) (
	*session.Session, error,
) {
	opts := &session.Options{
		Target: target,
		Identity: state.Identity{
			Name:         cmp.Or(s.Launch.Client.Name, o.Name),
			Version:      cmp.Or(s.Launch.Client.Version, o.Version),
			Capabilities: slices.Clone(s.Launch.Client.Capabilities), // it is a slice of the whole lock
		},
		Forward:         s.Launch.Forward,
		Protocol:        s.Launch.ProtocolVersion,
		LastProtocol:    s.Catalog.ProtocolVersion,
		Timeout:         time.Duration(cmp.Or(s.Options.StartupTimeout, defaultStartupTimeout)),
		ShutdownTimeout: time.Duration(cmp.Or(s.Options.ShutdownTimeout, defaultShutdownTimeout)),
		Warn:            func(message string) { o.Warn(address, message) },
	}
	if o.Trace != nil {
		opts.Trace = func(line string) { fmt.Fprintf(o.Trace, "[%s] %s\n", address, line) }
	}
	return session.Connect(ctx, opts)
}
