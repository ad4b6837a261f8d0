package mcpclient

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/state"
)

// After a failed connection a server fails fast: for a second, then twice as long each time.
const (
	firstBackoff = time.Second
	maxBackoff   = 2 * time.Minute
)

// patience is how long a server waits for a child to fall idle before it takes a busy one's place.
const patience = time.Second

var (
	errClosed   = errors.New("the client is closed")
	errReloaded = errors.New("the lock was reloaded")
)

// A pool has at most one connection for each address, so servers that differ
// in a credential, a header or their environment never share one.
type pool struct {
	opts *Options
	life context.Context
	end  context.CancelCauseFunc

	mu       sync.Mutex
	changed  sync.Cond // a call ended, or a connection opened or closed
	slots    map[string]*slot
	open     map[*connection]bool // retired ones too, until they start to close
	children int                  // starting, running or stopping
	closing  int
	queue    []*slot // that need a place for a child, in order
}

// A slot is the pool's record of one address.
type slot struct {
	conn     *connection
	dialing  bool
	inFlight int
	attached int
	last     *listing // outlives its connection

	failures int
	failure  error
	retryAt  time.Time
}

func newPool(opts *Options) *pool {
	p := &pool{opts: opts, slots: make(map[string]*slot), open: make(map[*connection]bool)}
	p.life, p.end = context.WithCancelCause(context.Background())
	p.changed.L = &p.mu
	return p
}

func (p *pool) slot(address string) *slot {
	if p.slots[address] == nil {
		p.slots[address] = new(slot)
	}
	return p.slots[address]
}

// acquire returns a connection with room for one more call. It takes the place
// for the call and the place for a child together, so no waiter holds either.
func (p *pool) acquire(ctx context.Context, s *server) (conn *connection, fresh bool, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	slot := p.slot(s.address)
	var since time.Time // waiting for a place
	for {
		if s.gate.replaced.Load() {
			return nil, false, errReloaded
		}
		if slot.conn != nil && (!slot.conn.Alive() || !slot.conn.serves(s.locked)) {
			p.retire(slot.conn)
		}
		switch {
		case p.life.Err() != nil:
			return nil, false, errClosed
		case ctx.Err() != nil:
			return nil, false, unreachable(s.address, context.Cause(ctx))
		case slot.failure != nil && time.Now().Before(slot.retryAt):
			return nil, false, slot.failure
		case slot.dialing || slot.inFlight >= cmp.Or(s.locked.Options.MaxConcurrency, p.opts.MaxCalls):
		case slot.conn != nil:
			slot.inFlight++
			slot.conn.users++
			return slot.conn, false, nil
		case s.locked.Launch.Stdio == nil, p.children < p.opts.MaxChildren && (len(p.queue) == 0 || p.queue[0] == slot):
			p.leaveQueue(slot)
			conn, err := p.dial(ctx, s, slot)
			return conn, true, err
		default:
			if since.IsZero() {
				since = time.Now()
				defer p.leaveQueue(slot)
			}
			if !slices.Contains(p.queue, slot) {
				p.queue = append(p.queue, slot)
			}
			if p.queue[0] == slot && p.closing == 0 {
				p.evict(time.Since(since) > patience)
			}
		}
		stop := context.AfterFunc(ctx, func() { p.update(func() {}) })
		p.changed.Wait()
		stop()
	}
}

func (p *pool) leaveQueue(s *slot) {
	p.queue = slices.DeleteFunc(p.queue, func(other *slot) bool { return other == s })
	p.changed.Broadcast()
}

// update runs f under the mutex, and then wakes the waiters.
func (p *pool) update(f func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	f()
	p.changed.Broadcast()
}

// dial is called with the mutex held, and lets go of it while it connects.
func (p *pool) dial(ctx context.Context, s *server, slot *slot) (*connection, error) {
	conn := &connection{slot: slot, locked: s.locked, users: 1, checking: make(chan struct{}, 1), idleSince: time.Now()}
	slot.dialing = true
	slot.inFlight++
	p.children += conn.children()
	p.mu.Unlock()

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(p.life, cancel)()
	err := rescue.Call(func() error { return conn.connect(ctx, s, p.opts) })

	p.mu.Lock()
	defer p.changed.Broadcast()
	if slot.dialing = false; err != nil {
		slot.inFlight--
		p.children -= conn.children()
		if ctx.Err() == nil {
			slot.fail(err)
		}
		return nil, err
	}
	slot.conn, p.open[conn] = conn, true
	conn.idle = time.AfterFunc(p.opts.IdleTimeout, func() {
		p.update(func() {
			if conn.users == 0 {
				p.retire(conn)
			}
		})
	})
	return conn, nil
}

func (s *slot) fail(err error) {
	s.failure, s.retryAt = err, time.Now().Add(min(firstBackoff<<min(s.failures, 16), maxBackoff))
	s.failures++
}

func (p *pool) release(conn *connection) {
	p.update(func() {
		conn.slot.inFlight--
		if conn.users--; conn.users > 0 {
			return
		}
		if conn.slot.conn != conn || !conn.Alive() {
			p.retire(conn)
			return
		}
		conn.idleSince = time.Now()
		conn.idle.Reset(p.opts.IdleTimeout)
	})
}

// evict makes room for a child by stopping the one that has been idle longest.
// With force, if none is idle, a busy one gets no new call and stops after its last.
func (p *pool) evict(force bool) {
	var oldest *connection
	for conn := range p.open {
		if conn.children() == 0 || conn.users > 0 && !force {
			continue
		}
		if oldest == nil || cmp.Or(cmp.Compare(min(conn.users, 1), min(oldest.users, 1)), conn.idleSince.Compare(oldest.idleSince)) < 0 {
			oldest = conn
		}
	}
	if oldest != nil {
		p.retire(oldest)
	}
}

// retire takes a connection out of use. It is closed when its last call ends.
func (p *pool) retire(conn *connection) {
	if conn.slot.conn == conn {
		conn.slot.conn = nil
	}
	if conn.users == 0 {
		p.shut(conn)
	}
}

func (p *pool) shut(conn *connection) {
	if !p.open[conn] {
		return
	}
	delete(p.open, conn)
	conn.idle.Stop()
	p.closing++
	rescue.Then(func() error { conn.Close(); return nil }, func(error) {
		p.update(func() {
			p.closing--
			p.children -= conn.children()
		})
	})
}

func (p *pool) attach(address string, delta int) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	slot := p.slot(address)
	if slot.attached+delta < 0 {
		return failure(StatusError, "server %q is not attached", address)
	}
	if slot.attached += delta; slot.attached > 0 {
		return nil
	}
	for slot.dialing {
		p.changed.Wait()
	}
	if conn := slot.conn; conn != nil && slot.attached == 0 {
		for p.retire(conn); p.closing > 0; {
			p.changed.Wait()
		}
	}
	return nil
}

// reload drops what was concluded from the lock before, and no longer holds.
func (p *pool) reload(lock *state.Lock) {
	p.update(func() {
		for address, slot := range p.slots {
			slot.failure, slot.failures = nil, 0
			// A lock with other tools may be newer than the listing.
			if locked := lock.Servers[address]; slot.last != nil && (locked == nil || !maps.EqualFunc(slot.last.tools, locked.Catalog.Tools, slices.Equal)) {
				slot.last = nil
			}
			if slot.conn != nil && !slot.conn.serves(lock.Servers[address]) {
				p.retire(slot.conn)
			}
		}
	})
}

// close reports whether this was the first call.
func (p *pool) close() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	first := p.life.Err() == nil
	p.end(errClosed)
	p.changed.Broadcast()
	for {
		for conn := range p.open {
			p.shut(conn)
		}
		busy := p.closing
		for _, slot := range p.slots {
			busy += slot.inFlight
		}
		if busy == 0 {
			return first
		}
		p.changed.Wait()
	}
}
