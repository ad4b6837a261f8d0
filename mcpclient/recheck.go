package mcpclient

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/definition"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/state"
)

// A listing is the tools that one connection advertised at one time.
type listing struct {
	conn    *connection
	tools   state.Definitions // the locked ones, at that time
	began   time.Time
	changes uint64 // how many the server had announced by then
	catalog state.Catalog

	mu       sync.Mutex
	verdicts map[*approval]error
}

// checked returns a connection, which the caller must release, and a listing
// made on that same connection at most maxAge before the call got its turn.
func (p *pool) checked(ctx context.Context, s *server, maxAge time.Duration) (*connection, *listing, error) {
	for retried := false; ; retried = true {
		conn, fresh, err := p.acquire(ctx, s)
		if err != nil {
			return nil, nil, err
		}
		live, err := p.list(ctx, s, conn, time.Now().Add(-max(maxAge, 0)))
		if s.gate.replaced.Load() {
			if fresh {
				p.update(func() { p.retire(conn) }) // the reload could not see it yet
			}
			p.release(conn)
			return nil, nil, errReloaded
		} else if err == nil {
			return conn, live, nil
		}
		err = unreachable(s.address, err)
		if ctx.Err() == nil {
			p.update(func() {
				if p.retire(conn); fresh {
					conn.slot.fail(err)
				}
			})
		}
		// A connection that died while it was idle is replaced. No call has been sent.
		if p.release(conn); fresh || retried || ctx.Err() != nil {
			return nil, nil, err
		}
	}
}

// list shares one tools/list among all the calls that are waiting for it.
func (p *pool) list(ctx context.Context, s *server, conn *connection, oldest time.Time) (*listing, error) {
	announced := conn.Changes()
	recent := func() *listing {
		p.mu.Lock()
		defer p.mu.Unlock()
		if l := conn.slot.last; l != nil && l.conn == conn && l.changes >= announced && l.began.After(oldest) {
			return l
		}
		return nil
	}
	if l := recent(); l != nil {
		return l, nil
	}
	select {
	case conn.checking <- struct{}{}:
		defer func() { <-conn.checking }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if l := recent(); l != nil {
		return l, nil
	}

	l := &listing{conn: conn, tools: s.locked.Catalog.Tools, began: time.Now(), changes: conn.Changes(), verdicts: make(map[*approval]error)}
	var err error
	if l.catalog, err = conn.Catalog(ctx, state.KindTool); err != nil {
		return nil, err
	}
	p.update(func() { conn.slot.last, conn.slot.failure, conn.slot.failures = l, nil, 0 })
	return l, nil
}

// match returns an error if the live tool is not the approved one.
func (l *listing) match(a *approval) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	verdict, known := l.verdicts[a]
	if !known {
		if what := l.difference(a); what != "" {
			verdict = failure(StatusDrift, "%s no longer matches the lock (%s)", a.address, what).advise(reviewAdvice)
		}
		l.verdicts[a] = verdict
	}
	return verdict
}

// difference names only members that the lock has: all else is text that nobody has approved.
func (l *listing) difference(a *approval) string {
	locked := state.Definition(a.Definition)
	live, equal := a.server.ignores.Reconcile(state.KindTool, a.Name, locked, l.catalog.Tools[a.Name])
	if equal {
		return ""
	}
	if m, malformed := l.catalog.MalformedTool(a.Name); malformed {
		return m.Reason
	} else if live == nil {
		return "it is no longer advertised"
	}
	before, _ := exact.Parse(locked)
	after, _ := exact.Parse(live)
	var changed []string
	added := false
	for _, p := range exact.Pairs(before, after) {
		if p.Before == nil {
			added = true
		} else if !definition.Equal(state.KindTool, exact.Object(p.Before).Raw, exact.Object(p.After).Raw) {
			changed = append(changed, hidden.Escape(p.Name))
		}
	}
	if slices.Sort(changed); added {
		changed = append(changed, "a new member")
	}
	return strings.Join(changed, ", ")
}
