package pool

import (
	"cmp"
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

// count records that a child of a slot has started or exited.
func (p *Pool[C]) count(s *slot[C], change int) {
	p.children += change
	s.children += change
	p.owned[s.user.Owner] += change
	if p.owned[s.user.Owner] == 0 {
		delete(p.owned, s.user.Owner)
	}
}

// ownerIsFull reports whether a slot can only have the place of another of its owner's.
func (p *Pool[C]) ownerIsFull(s *slot[C]) bool {
	return s.user.Owner != "" && p.limits.ChildrenEach > 0 && p.owned[s.user.Owner] >= p.limits.ChildrenEach
}

// makeRoom gives the free places to the crowd, and retires a child for each slot that is left.
func (p *Pool[C]) makeRoom() {
	for _, s := range slices.Clone(p.crowd) {
		if w := s.first(); w == nil {
			p.leaveCrowd(s)
		} else if p.children < p.limits.Children && !p.ownerIsFull(s) {
			p.leaveCrowd(s)
			p.dial(s, w.request)
		}
	}
	if len(p.crowd) == 0 {
		return
	}
	spare := p.spare()
	unclaimed := slices.Clone(spare)
	for _, s := range slices.Clone(p.crowd) {
		helps := func(c *connection[C]) bool { return !p.ownerIsFull(s) || c.slot.user.Owner == s.user.Owner }
		if i := slices.IndexFunc(unclaimed, helps); i >= 0 {
			c := unclaimed[i]
			unclaimed = slices.Delete(unclaimed, i, i+1)
			if c.open && (c.users == 0 || s.impatient) {
				p.retire(c, Evicted)
			}
		} else if s.impatient && !slices.ContainsFunc(spare, helps) {
			p.turnAway(s)
		}
	}
}

// turnAway refuses the calls of a slot for which no child may be stopped.
func (p *Pool[C]) turnAway(s *slot[C]) {
	if p.ownerIsFull(s) {
		s.refuseAll(ErrOwnerFull)
	} else {
		s.refuseAll(ErrFull)
	}
	p.leaveCrowd(s)
}

// spare returns the children that may give way, the least needed first.
func (p *Pool[C]) spare() []*connection[C] {
	var spare []*connection[C]
	for c := range p.all {
		if c.child && (c.retired || !p.isHeld(c)) {
			spare = append(spare, c)
		}
	}
	slices.SortFunc(spare, func(a, b *connection[C]) int {
		return cmp.Or(cmp.Compare(a.need(), b.need()), a.idleSince.Compare(b.idleSince))
	})
	return spare
}

// need ranks a child. One that is leaving but must first finish a call comes after the idle, since that may take long.
func (c *connection[C]) need() int {
	switch {
	case c.retired && c.users == 0:
		return 0
	case c.open && c.users == 0:
		return 1
	case c.retired:
		return 2
	case c.open:
		return 3
	}
	return 4 // it is still starting
}
