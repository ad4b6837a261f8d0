package mcpclient

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/state"
)

// A listing is the tools that one connection advertised at one time.
type listing struct {
	conn    *connection
	began   time.Time
	changes uint64 // how many the server had announced by then

	done    chan struct{} // closed once the two below are set
	catalog state.Catalog
	err     error

	drift atomic.Pointer[drift]
}

// recent returns a listing that began after oldest, and after the server last announced a change.
// All the calls that need one share it, and it goes on if they give up.
func (c *Client) recent(ctx context.Context, conn *connection, oldest time.Time) (*listing, error) {
	announced := conn.Changes()
	for {
		l, suffices := c.ensureListing(conn, func(l *listing) bool {
			return l.changes >= announced && l.began.After(oldest)
		})
		select {
		case <-l.done:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
		if suffices || l.err != nil {
			return l, l.err
		}
	}
}

// ensureListing returns a listing that suffices, starting one if need be.
// While one that does not is under way, it returns that, since a connection makes one at a time.
func (c *Client) ensureListing(conn *connection, suffices func(*listing) bool) (*listing, bool) {
	conn.mu.Lock()
	defer conn.mu.Unlock()
	if l := conn.listing; l != nil && (suffices(l) || !l.isDone()) {
		return l, suffices(l)
	}
	l := &listing{conn: conn, began: time.Now(), changes: conn.Changes(), done: make(chan struct{})}
	conn.listing = l
	rescue.Then(func() (err error) {
		l.catalog, err = conn.Catalog(context.Background(), state.KindTool) // the session's timeout bounds it
		return err
	}, func(err error) {
		l.err = err
		if err == nil {
			conn.keep(l)
			c.listings.keep(l)
		}
		close(l.done)
	})
	return l, true
}

func (c *connection) latest() *listing {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.listing
}

func (c *connection) keep(l *listing) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.listed = l
}

func (c *connection) lastListed() *listing {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.listed
}

func (l *listing) isDone() bool {
	select {
	case <-l.done:
		return true
	default:
		return false
	}
}

// listings remembers what each server last advertised, also once its connection has closed.
type listings struct {
	mu    sync.Mutex
	last  map[string]*listing
	since map[string]time.Time
}

func (ls *listings) keep(l *listing) {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	if ls.last == nil {
		ls.last = make(map[string]*listing)
		ls.since = make(map[string]time.Time)
	}
	ls.last[l.conn.address] = l
}

// of returns nil for a server that has not been listed since its locked tools changed, and when that was.
func (ls *listings) of(address string) (last *listing, since time.Time) {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	return ls.last[address], ls.since[address]
}

// forgetChanged drops the listings of servers whose locked tools have changed: the lock may be newer than they are.
func (ls *listings) forgetChanged(before, after *state.Lock) {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	for address := range ls.last {
		was, is := before.Servers[address], after.Servers[address]
		if was == nil || is == nil || !maps.EqualFunc(was.Catalog.Tools, is.Catalog.Tools, slices.Equal) {
			ls.last[address] = nil
			ls.since[address] = time.Now()
		}
	}
}
