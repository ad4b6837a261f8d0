// Package pool shares connections among calls, and bounds the children and the calls in flight.
// It keeps users apart, and knows nothing of what a connection carries.
//
// Each connection has one goroutine that owns it: it dials, waits to be told to stop, and closes.
// Callers only hold leases, so no caller's deadline ends a dial.
package pool

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
)

// MaxWaiting is how many calls may wait for their turn at one connection.
const MaxWaiting = 20_000

// The errors of [Pool.Acquire], besides those of a dial and of the caller's context.
var (
	ErrClosed    = errors.New("the client is closed")
	ErrWithdrawn = errors.New("the request was withdrawn")
	ErrEnded     = errors.New("the session has ended")
	ErrFull      = errors.New("as many children run as may, and all are held by sessions that may need their state")
	ErrOwnerFull = errors.New("the caller has as many children as one may, and its sessions hold them all")
	ErrCrowded   = fmt.Errorf("%s calls are waiting for it, which is the limit", humanize.Comma(MaxWaiting))
)

// A Conn is what a pool keeps.
type Conn interface {
	Alive() bool
	Close()
}

// Limits bound a pool.
type Limits struct {
	Children     int           // processes that are starting, running or stopping
	ChildrenEach int           // those of one owner; zero is no bound
	Idle         time.Duration // how long an unused connection is kept
}

// A Request says which connection a call needs.
type Request[C Conn] struct {
	Server string
	User   User
	// Shared asks for the connection that all users have in common, which is also the zero user's own.
	Shared bool
	// Version identifies what Dial starts. A connection of another version is replaced.
	Version  string
	Child    bool // the connection is a process
	MaxCalls int  // in flight on the connection
	MaxTotal int  // in flight to the server, on all its connections; zero is no bound
	// Dial opens a connection. Its context ends only when the pool has no more use for one.
	Dial func(context.Context) (C, error)
	// Withdrawn is closed once the request no longer holds. Nothing is dialled for it after that.
	Withdrawn <-chan struct{}
}

// A Pool has at most one connection in use for each server and user. It is safe for concurrent use.
type Pool[C Conn] struct {
	limits Limits
	owners sync.WaitGroup

	mu       sync.Mutex
	closed   bool
	servers  map[string]*server[C]
	holds    map[User]int
	all      map[*connection[C]]bool // from the start of the dial to the end of the close
	children int
	owned    map[string]int // children, by owner
	crowd    []*slot[C]     // that need a place for a child, in order
}

// New returns an empty pool. The caller must call [Pool.Close].
func New[C Conn](limits Limits) *Pool[C] {
	return &Pool[C]{
		limits: limits, servers: make(map[string]*server[C]), holds: make(map[User]int),
		all: make(map[*connection[C]]bool), owned: make(map[string]int),
	}
}

// A Lease is one call's place on a connection.
type Lease[C Conn] struct {
	Conn C
	// Fresh is true if the connection was opened while this call waited.
	Fresh bool

	pool       *Pool[C]
	connection *connection[C]
	user       User
}

// Acquire waits for a place on the connection that r asks for. Calls get theirs in the order of their arrival.
func (p *Pool[C]) Acquire(ctx context.Context, r *Request[C]) (*Lease[C], error) {
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	w, err := p.enqueue(r)
	if err != nil {
		return nil, err
	}
	select {
	case <-w.answered:
		return w.lease, w.err
	case <-r.Withdrawn:
		err = ErrWithdrawn
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	if lease := p.abandon(w); lease != nil {
		lease.Release()
	}
	return nil, err
}

func (p *Pool[C]) enqueue(r *Request[C]) (*waiter[C], error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.server(r.Server).slot(r)
	switch {
	case p.closed:
		return nil, ErrClosed
	case s.failure != nil && time.Now().Before(s.retryAt):
		return nil, s.failure
	case s.waiting.Len() >= MaxWaiting:
		return nil, ErrCrowded
	}
	w := &waiter[C]{request: r, slot: s, answered: make(chan struct{})}
	w.place = s.waiting.PushBack(w)
	p.advance(s)
	return w, nil
}

// abandon takes a waiter out of its queue. It returns the lease that it may have been given meanwhile.
func (p *Pool[C]) abandon(w *waiter[C]) *Lease[C] {
	p.mu.Lock()
	defer p.mu.Unlock()
	w.slot.waiting.Remove(w.place)
	p.advance(w.slot)
	return w.lease
}

// Release gives the place back. The lease must not be used afterwards.
func (l *Lease[C]) Release() {
	p, c := l.pool, l.connection
	p.mu.Lock()
	defer p.mu.Unlock()
	c.slot.inFlight--
	c.slot.server.inFlight--
	c.users--
	if c.retired && c.users == 0 {
		c.stop()
	}
	p.takeTurns(c.slot.server)
	p.advance(c.slot)
}

// Discard is [Lease.Release] for a connection that has failed. It is closed once its other calls have ended.
func (l *Lease[C]) Discard() {
	l.pool.mu.Lock()
	l.pool.retire(l.connection, Failed)
	l.pool.mu.Unlock()
	l.Release()
}

// Retain retires each connection that keep does not accept. It forgets all failures, whose cause may be gone.
func (p *Pool[C]) Retain(keep func(server, version string) bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for name, srv := range p.servers {
		for _, s := range srv.slots {
			s.forgetFailures()
			if s.current != nil && !keep(name, s.current.version) {
				p.retire(s.current, Replaced)
			}
		}
	}
	for s := range p.slots {
		p.serve(s, false)
	}
	p.makeRoom()
}

// Close ends every connection, also those that are in use, and waits until they are gone.
func (p *Pool[C]) Close() {
	p.mu.Lock()
	p.closed = true
	for s := range p.slots {
		s.refuseAll(ErrClosed)
		p.leaveCrowd(s)
	}
	for c := range p.all {
		p.retire(c, Failed)
		c.stop()
	}
	p.mu.Unlock()
	p.owners.Wait()
}

func (p *Pool[C]) server(name string) *server[C] {
	if p.servers[name] == nil {
		p.servers[name] = &server[C]{slots: make(map[User]*slot[C])}
	}
	return p.servers[name]
}

// slots yields every slot.
func (p *Pool[C]) slots(yield func(*slot[C]) bool) {
	for _, srv := range p.servers {
		for _, s := range srv.slots {
			if !yield(s) {
				return
			}
		}
	}
}
