package pool

// A User is whom a connection is for. Two users never share one, unless their requests say so.
type User struct {
	// Owner is the same for the users whose children count against one [Limits.ChildrenEach]. Empty, it has no bound.
	Owner   string
	Session string
}

// Hold keeps the connections that u uses from being closed for idleness, or to make room, until release is called.
func (p *Pool[C]) Hold(u User) (release func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.holds[u]++
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.holds[u]--
		if p.holds[u] > 0 {
			return
		}
		delete(p.holds, u)
		for _, srv := range p.servers {
			p.letGo(srv.slots[u])
			p.letGo(srv.slots[User{}])
		}
		p.makeRoom()
	}
}

// letGo gives a slot's connection, if there is one, what is left of its idle time.
func (p *Pool[C]) letGo(s *slot[C]) {
	if s != nil && s.current != nil && s.current.open {
		p.countDown(s.current)
	}
}

// isHeld reports whether something depends on the state of a connection.
func (p *Pool[C]) isHeld(c *connection[C]) bool {
	if c.open && !c.conn.Alive() {
		return false
	}
	if c.slot.user == (User{}) && c.slot.server.attached > 0 {
		return true
	}
	if p.holds[c.slot.user] > 0 {
		return true
	}
	for u, last := range c.slot.visitors {
		if last == c.life && p.holds[u] > 0 {
			return true
		}
	}
	return false
}

// End closes the connections that are u's own, as soon as no call is on them, and forgets u.
func (p *Pool[C]) End(u User) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, srv := range p.servers {
		if shared := srv.slots[User{}]; shared != nil {
			delete(shared.visitors, u)
		}
		s := srv.slots[u]
		if s == nil {
			continue
		}
		s.ended = true
		s.refuseAll(ErrEnded)
		if s.current != nil {
			p.retire(s.current, Failed)
		}
		p.advance(s)
	}
}

// Attach holds the connection to a server that is shared, or the zero user's, until as many calls of [Pool.Detach].
func (p *Pool[C]) Attach(server string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.server(server).attached++
}

// Detach undoes one [Pool.Attach], and reports whether there was one. The last retires the
// connection unless a user holds it, and waits for it to close unless a call is using it.
func (p *Pool[C]) Detach(server string) bool {
	closing, wasAttached := p.detach(server)
	if closing != nil {
		<-closing.gone
	}
	return wasAttached
}

func (p *Pool[C]) detach(server string) (closing *connection[C], wasAttached bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	srv := p.server(server)
	if srv.attached == 0 {
		return nil, false
	}
	srv.attached--
	s := srv.slots[User{}]
	if srv.attached > 0 || s == nil || s.current == nil || p.isHeld(s.current) {
		return nil, true
	}
	c := s.current
	p.retire(c, Idled)
	p.advance(s)
	if c.users > 0 {
		return nil, true
	}
	return c, true
}

// A Loss says why a connection was given up, and with it whatever the server kept for it.
type Loss int

// The losses.
const (
	NoLoss   Loss = iota
	Failed        // it died, or stopped answering
	Idled         // nobody had used it for a time
	Evicted       // another child needed its place
	Replaced      // its version was no longer wanted
)

// A life is what is remembered of a connection that a user has been on.
type life struct {
	serial int
	end    Loss
}

// Visit notes that the lease's user now depends on its connection.
// If the user was last on an earlier connection, it says what became of that one.
func (l *Lease[C]) Visit() Loss {
	l.pool.mu.Lock()
	defer l.pool.mu.Unlock()
	c := l.connection
	last := c.slot.visitors[l.user]
	if last != nil && last.serial >= c.life.serial {
		return NoLoss
	}
	c.slot.visitors[l.user] = c.life
	if last == nil {
		return NoLoss
	}
	return last.end
}
