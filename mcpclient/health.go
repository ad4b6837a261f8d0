package mcpclient

import (
	"cmp"
	"context"
	"slices"
	"time"
	"weak"

	"github.com/mcpctl/mcpctl/internal/rescue"
)

// Health is what a [Client] knows of one server.
type Health struct {
	Server    string
	Connected bool
	// Connections counts those that are open, of which each [Caller] may have one.
	Connections int
	// InFlight counts the calls that have their place on a connection, and Waiting those that do not yet.
	InFlight int
	Waiting  int
	Attached int

	// Checked is when its tools were last compared with the lock; zero if never.
	Checked time.Time
	// Announced is true if it has announced a change since then.
	Announced bool
	// Drifted names, sorted, the approved tools that matched on none of its connections then.
	Drifted []string
	// Diverged is true if a tool has drifted on some connections only. It is then refused on those.
	Diverged bool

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
			Server: address, Connected: s.Connections > 0, Connections: s.Connections,
			InFlight: s.InFlight, Waiting: s.Waiting, Attached: s.Attached,
			Failures: s.Failures, Err: s.Err, RetryAt: s.RetryAt,
		}
		known := c.known(address)
		for _, l := range known {
			if h.Checked.IsZero() || l.began.Before(h.Checked) {
				h.Checked = l.began
			}
			h.Announced = h.Announced || l.conn.Alive() && l.conn.Changes() > l.changes
		}
		h.Drifted, h.Diverged = g.drifted(address, known)
		all = append(all, h)
	}
	return all
}

// Recheck compares a server with the lock again, on each connection that has announced a change or was last compared
// more than maxAge ago. Only if there is none open does it connect. [Client.Health] then has the outcome.
func (c *Client) Recheck(ctx context.Context, server string, maxAge time.Duration) error {
	open := c.pool.Open(server)
	if open == nil {
		return c.probe(ctx, server)
	}
	oldest := time.Now().Add(-maxAge)
	return rescue.Each(open, c.opts.MaxChildren, func(_ int, conn *connection) error {
		_, err := c.recent(ctx, conn, oldest)
		return err
	})
}

// probe opens a connection, which lists the tools. It is no visit, so a caller is still told of the restart.
func (c *Client) probe(ctx context.Context, address string) error {
	s, err := c.gate.Load().server(address)
	if err != nil {
		return err
	}
	if err := cmp.Or(s.unapproved, s.reachable()); err != nil {
		return err
	}
	place, _, err := c.tryChecked(ctx, s, EveryCall)
	if err != nil {
		return notReached(address, err)
	}
	place.Release()
	return nil
}

// known returns the last listing of each open connection to a server or, if none is open, the last of all.
func (c *Client) known(address string) []*listing {
	last, since := c.listings.of(address)
	var known []*listing
	for _, conn := range c.pool.Open(address) {
		if l := conn.lastListed(); l.began.After(since) {
			known = append(known, l)
		}
	}
	if known == nil && last != nil {
		return []*listing{last}
	}
	return known
}

// drifted returns the tools that match in none of the listings, so that no caller's server withdraws another's tool.
func (g *gate) drifted(address string, known []*listing) (everywhere []string, diverged bool) {
	for i, l := range known {
		here := g.driftedIn(address, l)
		if i == 0 {
			everywhere = slices.Clone(here)
		}
		diverged = diverged || !slices.Equal(here, everywhere)
		everywhere = slices.DeleteFunc(everywhere, func(tool string) bool { return !slices.Contains(here, tool) })
	}
	return everywhere, diverged
}

// A drift is the result of comparing all of a listing with one gate, which it does not keep in memory.
type drift struct {
	gate  weak.Pointer[gate]
	tools []string // sorted
}

func (g *gate) driftedIn(address string, live *listing) []string {
	if d := live.drift.Load(); d != nil && d.gate.Value() == g {
		return d.tools
	}
	d := &drift{gate: weak.Make(g)}
	for name := range g.lock.Servers[address].Policies {
		if a, err := g.approve(address, name); err == nil && a.match(live) != nil {
			d.tools = append(d.tools, name)
		}
	}
	slices.Sort(d.tools)
	live.drift.Store(d)
	return d.tools
}
