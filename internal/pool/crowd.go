package pool

import (
	"slices"
	"time"
)

// patience is how long a slot waits for a child to fall idle before it takes a busy one's place.
const patience = time.Second

// joinCrowd queues a slot for a place for its child. Like all in this file, it is called with the mutex held.
func (p *Pool[C]) joinCrowd(s *slot[C]) {
	if s.patience != nil {
		return
	}
	p.crowd = append(p.crowd, s)
	var timer *time.Timer
	timer = time.AfterFunc(patience, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if s.patience == timer {
			s.impatient = true
			p.makeRoom()
		}
	})
	s.patience = timer
}

func (p *Pool[C]) leaveCrowd(s *slot[C]) {
	if s.patience == nil {
		return
	}
	s.patience.Stop()
	s.patience = nil
	s.impatient = false
	p.crowd = slices.DeleteFunc(p.crowd, func(other *slot[C]) bool { return other == s })
}

// makeRoom gives the free places to the crowd, and retires a child for each slot that is left.
func (p *Pool[C]) makeRoom() {
	for _, s := range slices.Clone(p.crowd) {
		if w := s.first(); w == nil {
			p.leaveCrowd(s)
		} else if p.children < p.limits.Children {
			p.leaveCrowd(s)
			p.dial(s, w.request)
		}
	}
	if len(p.crowd) == 0 {
		return
	}
	for i := p.leaving(); i < len(p.crowd); i++ {
		c := p.leastNeeded()
		if c == nil || c.users > 0 && !p.crowd[i].impatient {
			return
		}
		p.retire(c)
	}
}

// leaving counts the children whose places are about to be free.
// One that must first finish a call counts only if no other is idle, since that call may take long.
func (p *Pool[C]) leaving() (n int) {
	spare := p.leastNeeded()
	anyIdle := spare != nil && spare.users == 0
	for c := range p.all {
		if c.child && c.retired && (c.users == 0 || !anyIdle) {
			n++
		}
	}
	return n
}

// leastNeeded returns the child that has been idle longest or, if none is idle, the one that has been busy longest.
func (p *Pool[C]) leastNeeded() (least *connection[C]) {
	for c := range p.all {
		if c.child && c.open && !c.retired && (least == nil || c.givesWayBefore(least)) {
			least = c
		}
	}
	return least
}

func (c *connection[C]) givesWayBefore(other *connection[C]) bool {
	if idle := c.users == 0; idle != (other.users == 0) {
		return idle
	}
	return c.idleSince.Before(other.idleSince)
}
