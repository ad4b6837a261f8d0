package pool

import (
	"container/list"
	"slices"
	"time"
)

// After a failed dial a slot fails fast: for a second, then twice as long each time.
const (
	firstBackoff = time.Second
	maxBackoff   = 2 * time.Minute
)

// A server is the pool's record of one server. The pool's mutex guards it, and is held by every method in this file.
type server[C Conn] struct {
	slots    map[User]*slot[C]
	inFlight int
	turns    []*slot[C] // that wait for inFlight to fall, in order
	attached int
}

func (srv *server[C]) slot(r *Request[C]) *slot[C] {
	u := r.User
	if r.Shared {
		u = User{}
	}
	if srv.slots[u] == nil {
		srv.slots[u] = &slot[C]{server: srv, user: u, waiting: list.New(), visitors: make(map[User]*life)}
	}
	srv.slots[u].ended = false
	return srv.slots[u]
}

// A slot is the pool's record of one user of one server.
type slot[C Conn] struct {
	server *server[C]
	user   User
	ended  bool // it is forgotten once its child has exited

	visitors map[User]*life // the connection that each was last on
	dials    int

	current  *connection[C] // nil if the next call needs a dial
	waiting  *list.List     // of *waiter[C]
	inFlight int            // on retired connections too
	children int            // that have yet to exit, retired ones too

	// patience runs while the slot is in the crowd. Once it has run out, the slot is impatient.
	patience  *time.Timer
	impatient bool

	failures int
	failure  error
	retryAt  time.Time
}

// A waiter is one call in a slot's queue.
type waiter[C Conn] struct {
	request *Request[C]
	slot    *slot[C]
	place   *list.Element

	answered chan struct{} // closed once lease or err is set
	lease    *Lease[C]
	err      error
}

// advance does all that has become possible for a slot. Each change of state ends in it.
func (p *Pool[C]) advance(s *slot[C]) {
	p.serve(s, false)
	p.makeRoom()
	if s.ended && s.children == 0 && s.server.slots[s.user] == s {
		delete(s.server.slots, s.user)
	}
}

// takeTurns gives a place that has become free to the slot that has waited longest, so that no user starves another.
func (p *Pool[C]) takeTurns(srv *server[C]) {
	for before := srv.inFlight; len(srv.turns) > 0 && srv.inFlight == before; {
		s := srv.turns[0]
		srv.turns = srv.turns[1:]
		p.serve(s, false)
		if slices.Contains(srv.turns, s) {
			return // the server is full again
		}
	}
}

// serve gives leases to as many waiters as fit, and wakes no other.
func (p *Pool[C]) serve(s *slot[C], fresh bool) {
	for w := s.first(); w != nil; w = s.first() {
		c := s.current
		// One that died as it opened is still handed out, to fail its calls. Else it would be dialled for ever.
		if c != nil && (c.version != w.request.Version || c.open && !fresh && !c.conn.Alive()) {
			p.retire(c, Replaced)
			c = nil
		}
		switch {
		case c == nil && s.children > 0:
			return // the last child may still be saving what the next would load
		case c == nil && w.request.Child:
			p.joinCrowd(s)
			return
		case c == nil:
			p.dial(s, w.request)
			return
		case !c.open, s.inFlight >= w.request.MaxCalls:
			return
		case w.request.MaxTotal > 0 && s.server.inFlight >= w.request.MaxTotal:
			if !slices.Contains(s.server.turns, s) {
				s.server.turns = append(s.server.turns, s)
			}
			return
		}
		s.inFlight++
		s.server.inFlight++
		c.users++
		w.answer(&Lease[C]{Conn: c.conn, Fresh: fresh, pool: p, connection: c, user: w.request.User}, nil)
	}
	p.leaveCrowd(s)
	if c := s.current; c != nil && c.open && c.users == 0 {
		p.rest(c)
	}
}

// first returns the waiter whose turn it is, after turning away those whose requests were withdrawn.
func (s *slot[C]) first() *waiter[C] {
	for s.waiting.Len() > 0 {
		w := s.waiting.Front().Value.(*waiter[C])
		select {
		case <-w.request.Withdrawn:
			w.answer(nil, ErrWithdrawn)
		default:
			return w
		}
	}
	return nil
}

func (w *waiter[C]) answer(lease *Lease[C], err error) {
	w.slot.waiting.Remove(w.place)
	w.lease = lease
	w.err = err
	close(w.answered)
}

func (s *slot[C]) refuseAll(err error) {
	for w := s.first(); w != nil; w = s.first() {
		w.answer(nil, err)
	}
}

// fail gives a dial's error to all who waited for it, and to those who come soon after.
func (s *slot[C]) fail(err error) {
	backoff := min(firstBackoff<<min(s.failures, 16), maxBackoff)
	s.failures++
	s.failure = err
	s.retryAt = time.Now().Add(backoff)
	s.refuseAll(err)
}

func (s *slot[C]) forgetFailures() {
	s.failures = 0
	s.failure = nil
	s.retryAt = time.Time{}
}
