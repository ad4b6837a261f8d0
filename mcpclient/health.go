package mcpclient

import (
	"slices"
	"time"
)

// Health is what a [Client] knows of one server.
type Health struct {
	Server    string
	Connected bool
	// InFlight counts the calls that have their place on the connection, and Waiting those that do not yet.
	InFlight int
	Waiting  int
	Attached int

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
		s := c.pool.Status(address)
		h := Health{
			Server: address, Connected: s.Connected, InFlight: s.InFlight, Waiting: s.Waiting, Attached: s.Attached,
			Failures: s.Failures, Err: s.Err, RetryAt: s.RetryAt,
		}
		if last := c.listings.of(address); last != nil {
			h.Checked = last.began
			h.Announced = last.conn.Alive() && last.conn.Changes() > last.changes
			h.Drifted = g.drifted(address, last)
		}
		all = append(all, h)
	}
	return all
}

func (g *gate) drifted(address string, live *listing) (tools []string) {
	for name := range g.lock.Servers[address].Policies {
		if a, err := g.approve(address, name); err == nil && a.match(live) != nil {
			tools = append(tools, name)
		}
	}
	slices.Sort(tools)
	return tools
}
