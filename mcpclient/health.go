package mcpclient

import (
	"maps"
	"slices"
	"time"
)

// Health is what a [Client] knows of one server.
type Health struct {
	Server    string
	Connected bool
	InFlight  int
	Attached  int

	// Checked is when its tools were last compared with the lock; zero if never.
	Checked time.Time
	// Announced is true if it has announced a change since then.
	Announced bool
	// Drifted names, sorted, the approved tools that did not match then.
	Drifted []string

	// Failures counts the connections that have failed in a row, and Err is the last one's error.
	// Calls fail at once until RetryAt.
	Failures int
	Err      error
	RetryAt  time.Time
}

// Health returns a snapshot of each locked server, sorted. It contacts none.
func (c *Client) Health() []Health {
	g := c.gate.Load()
	var all []Health
	for _, address := range g.lock.Addresses() {
		h, last := c.pool.health(address)
		if last != nil {
			for name := range maps.Keys(g.lock.Servers[address].Policies) {
				if a, err := g.approve(address, name); err == nil && last.match(a) != nil {
					h.Drifted = append(h.Drifted, name)
				}
			}
			slices.Sort(h.Drifted)
		}
		all = append(all, h)
	}
	return all
}

func (p *pool) health(address string) (Health, *listing) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.slot(address)
	h := Health{Server: address, Connected: s.conn != nil && s.conn.Alive(), InFlight: s.inFlight, Attached: s.attached}
	if s.failure != nil {
		h.Failures, h.Err, h.RetryAt = s.failures, s.failure, s.retryAt
	}
	if s.last != nil {
		h.Checked, h.Announced = s.last.began, s.last.conn == s.conn && s.conn.Changes() > s.last.changes
	}
	return h, s.last
}
