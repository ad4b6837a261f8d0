// Package pool shares connections among calls, and bounds the children and the calls in flight.
// It knows nothing of what a connection carries, or of who may use it.
//
// Each connection has one goroutine that owns it: it dials, waits to be told to stop, and closes.
// Callers only hold leases, so no caller's deadline ends a dial.
package pool

import (
	"container/list"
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
	ErrCrowded   = fmt.Errorf("%s calls are waiting for it, which is the limit", humanize.Comma(MaxWaiting))
)

// A Conn is what a pool keeps.
type Conn interface {
	Alive() bool
	Close()
}

// Limits bound a pool.
type Limits struct {
	Children int           // processes that are starting, running or stopping
	Idle     time.Duration // how long an unused connection is kept
}

// A Request says which connection a call needs.
type Request[C Conn] struct {
	// Key is the same for the calls that may share a connection.
	Key string
	// Version identifies what Dial starts. A connection of another version is replaced.
	Version  string
	Child    bool // the connection is a process
	MaxCalls int
	// Dial opens a connection. Its context ends only when the pool has no more use for one.
	Dial func(context.Context) (C, error)
	// Withdrawn is closed once the request no longer holds. Nothing is dialled for it after that.
	Withdrawn <-chan struct{}
}

// A Pool has at most one connection in use for each key. It is safe for concurrent use.
type Pool[C Conn] struct {
	limits Limits
	owners sync.WaitGroup

	mu       sync.Mutex
	closed   bool
	slots    map[string]*slot[C]
	all      map[*connection[C]]bool // from the start of the dial to the end of the close
	children int
	crowd    []*slot[C] // that need a place for a child, in order
}

// New returns an empty pool. The caller must call [Pool.Close].
func New[C Conn](limits Limits) *Pool[C] {
	return &Pool[C]{limits: limits, slots: make(map[string]*slot[C]), all: make(map[*connection[C]]bool)}
}

// A Lease is one call's place on a connection.
type Lease[C Conn] struct {
	Conn C
	// Fresh is true if the connection was opened while this call waited.
	Fresh bool

	pool       *Pool[C]
	connection *connection[C]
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
	s := p.slot(r.Key)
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
	c.users--
	if c.retired {
		p.retire(c)
	}
	p.advance(c.slot)
}

// Discard is [Lease.Release] for a connection that has failed. It is closed once its other calls have ended.
func (l *Lease[C]) Discard() {
	l.pool.mu.Lock()
	l.pool.retire(l.connection)
	l.pool.mu.Unlock()
	l.Release()
}

// Retain retires each connection that keep does not accept. It forgets all failures, whose cause may be gone.
func (p *Pool[C]) Retain(keep func(key, version string) bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for key, s := range p.slots {
		s.forgetFailures()
		if s.current != nil && !keep(key, s.current.version) {
			p.retire(s.current)
		}
	}
	for _, s := range p.slots {
		p.advance(s)
	}
}

// Attach counts one more user of a key.
func (p *Pool[C]) Attach(key string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.slot(key).attached++
}

// Detach undoes one [Pool.Attach], and reports whether there was one.
// The last retires the key's connection, and waits for it to close unless a call is using it.
func (p *Pool[C]) Detach(key string) bool {
	closing, wasAttached := p.detach(key)
	if closing != nil {
		<-closing.gone
	}
	return wasAttached
}

func (p *Pool[C]) detach(key string) (closing *connection[C], wasAttached bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.slot(key)
	if s.attached == 0 {
		return nil, false
	}
	s.attached--
	c := s.current
	if s.attached > 0 || c == nil {
		return nil, true
	}
	p.retire(c)
	p.advance(s)
	if c.users > 0 {
		return nil, true
	}
	return c, true
}

// Close ends every connection, also those that are in use, and waits until they are gone.
func (p *Pool[C]) Close() {
	p.mu.Lock()
	p.closed = true
	for _, s := range p.slots {
		s.refuseAll(ErrClosed)
		p.leaveCrowd(s)
	}
	for c := range p.all {
		p.retire(c)
		c.stop()
	}
	p.mu.Unlock()
	p.owners.Wait()
}

// A Status is a snapshot of one key.
type Status struct {
	Connected                   bool
	InFlight, Waiting, Attached int

	// Failures counts the dials that have failed in a row, and Err is the last one's error.
	Failures int
	Err      error
	RetryAt  time.Time
}

// Status returns a snapshot of one key.
func (p *Pool[C]) Status(key string) Status {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.slot(key)
	return Status{
		Connected: s.current != nil && s.current.open && s.current.conn.Alive(),
		InFlight:  s.inFlight, Waiting: s.waiting.Len(), Attached: s.attached,
		Failures: s.failures, Err: s.failure, RetryAt: s.retryAt,
	}
}

func (p *Pool[C]) slot(key string) *slot[C] {
	if p.slots[key] == nil {
		p.slots[key] = &slot[C]{waiting: list.New()}
	}
	return p.slots[key]
}
