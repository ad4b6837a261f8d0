package pool

import (
	"context"
	"time"

	"github.com/mcpctl/mcpctl/internal/rescue"
)

// A connection is the pool's record of one Conn, from its dial to its close. The pool's mutex guards it.
type connection[C Conn] struct {
	slot    *slot[C]
	version string
	child   bool
	stop    context.CancelFunc // tells its owner to give up the dial, or to close
	gone    chan struct{}
	life    *life

	conn    C
	open    bool // the dial has succeeded
	retired bool // it gets no further call
	users   int

	idle      *time.Timer
	idleSince time.Time
}

// dial starts the owner of a new connection for a slot.
func (p *Pool[C]) dial(s *slot[C], r *Request[C]) {
	ctx, stop := context.WithCancel(context.Background())
	c := &connection[C]{slot: s, version: r.Version, child: r.Child, stop: stop, gone: make(chan struct{})}
	s.dials++
	c.life = &life{serial: s.dials}
	s.current = c
	p.all[c] = true
	if c.child {
		p.count(s, +1)
	}

	p.owners.Add(1)
	dial := r.Dial
	rescue.Then(func() error { return p.own(ctx, c, dial) }, func(err error) {
		defer p.owners.Done()
		p.forget(c, err)
	})
}

// own is the whole life of a connection.
func (p *Pool[C]) own(ctx context.Context, c *connection[C], dial func(context.Context) (C, error)) error {
	conn, err := dial(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	p.opened(c, conn)
	<-ctx.Done()
	return nil
}

func (p *Pool[C]) opened(c *connection[C], conn C) {
	p.mu.Lock()
	defer p.mu.Unlock()
	c.conn = conn
	c.open = true
	c.idleSince = time.Now()
	if !c.retired {
		c.slot.forgetFailures()
		p.serve(c.slot, true)
		p.makeRoom()
	}
}

// forget frees the place of a connection that has closed, or whose dial has failed with err.
func (p *Pool[C]) forget(c *connection[C], err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err != nil && !c.retired {
		c.slot.fail(err)
	}
	p.retire(c, Failed)
	delete(p.all, c)
	if c.child {
		p.count(c.slot, -1)
	}
	close(c.gone)
	p.advance(c.slot)
}

// retire takes a connection out of use. It is stopped as soon as no call is on it.
func (p *Pool[C]) retire(c *connection[C], why Loss) {
	if !c.retired {
		c.life.end = why
		if c.open && !c.conn.Alive() {
			c.life.end = Failed
		}
	}
	c.retired = true
	if c.slot.current == c {
		c.slot.current = nil
	}
	if c.idle != nil {
		c.idle.Stop()
	}
	if c.users == 0 {
		c.stop()
	}
}

// rest starts the time after which a connection that has no call is closed. A dead one is closed now.
func (p *Pool[C]) rest(c *connection[C]) {
	c.idleSince = time.Now()
	if c.conn.Alive() {
		p.countDown(c)
	} else {
		p.retire(c, Failed)
	}
}

func (p *Pool[C]) countDown(c *connection[C]) {
	left := p.limits.Idle - time.Since(c.idleSince)
	if c.idle == nil {
		c.idle = time.AfterFunc(left, func() { p.expire(c) })
	} else {
		c.idle.Reset(left)
	}
}

func (p *Pool[C]) expire(c *connection[C]) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if c.users == 0 && time.Since(c.idleSince) >= p.limits.Idle && !p.isHeld(c) {
		p.retire(c, Idled)
	}
}
