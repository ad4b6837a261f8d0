package mcpclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/mcpctl/mcpctl/internal/pool"
	"github.com/mcpctl/mcpctl/state"
)

// A Client calls approved tools. It is safe for concurrent use, and is meant to be kept.
type Client struct {
	opts     Options
	gate     atomic.Pointer[gate]
	pool     *pool.Pool[*connection]
	listings listings
	log      *auditLog
	life     context.Context // ends as Close begins
	cancel   context.CancelFunc

	mu     sync.Mutex // orders reloads, and the start of a call against Close
	closed bool
	calls  sync.WaitGroup
}

// Open returns a client for the lock file at path. It connects to nothing yet.
func Open(path string, opts *Options) (*Client, error) {
	file, err := state.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if !file.Exists() {
		return nil, fmt.Errorf(`%s: %w; "mcpctl apply" writes it`, path, fs.ErrNotExist)
	}
	filled := opts.withDefaults()
	filled.Dir = cmp.Or(filled.Dir, filepath.Dir(path))
	return New(file.Lock, &filled)
}

// OpenBytes is like [Open] for the content of a lock file, such as an embedded one.
func OpenBytes(content []byte, opts *Options) (*Client, error) {
	lock, err := state.Decode(slices.Clone(content))
	if err != nil {
		return nil, err
	}
	return New(lock, opts)
}

// New is like [Open] for a lock that is already read.
func New(lock *state.Lock, opts *Options) (*Client, error) {
	filled := opts.withDefaults()
	dir, err := filepath.Abs(filled.Dir)
	if err != nil {
		return nil, err
	}
	filled.Dir = dir
	log, err := openAuditLog(filled.AuditLog)
	if err != nil {
		return nil, err
	}
	c := &Client{opts: filled, log: log}
	c.life, c.cancel = context.WithCancel(context.Background())
	c.pool = pool.New[*connection](pool.Limits{
		Children: filled.MaxChildren, ChildrenEach: filled.MaxChildrenPerCaller, Idle: filled.IdleTimeout,
	})
	c.gate.Store(newGate(lock, filled.Config, &c.opts))
	return c, nil
}

// Reload makes c obey another lock and configuration, which may be nil. Calls that have been sent finish, and
// those that are waiting pass the gate again. Connections whose launch is unchanged are kept.
func (c *Client) Reload(lock *state.Lock, config *state.Config) {
	c.mu.Lock()
	defer c.mu.Unlock()
	next := newGate(lock, config, &c.opts)
	previous := c.gate.Swap(next)
	close(previous.replaced)
	c.listings.forgetChanged(previous.lock, lock)
	c.pool.Retain(func(address, version string) bool {
		s, err := next.server(address)
		return err == nil && s.pooledAs() == version
	})
}

// Suspend makes c refuse every call, also those that are waiting, until the next [Client.Reload].
// Unlike a reload with an empty lock it keeps the connections, so a passing fault costs no server its state.
func (c *Client) Suspend() {
	c.mu.Lock()
	defer c.mu.Unlock()
	previous := c.gate.Swap(&gate{lock: new(state.Lock), opts: &c.opts, replaced: make(chan struct{}), suspended: true})
	close(previous.replaced)
}

// Close ends every connection and child process, and with them any call in flight. A child that was asked to
// change something first gets its shutdown_timeout to exit. The error is that of an audit record that was lost.
func (c *Client) Close() error {
	c.mu.Lock()
	first := !c.closed
	c.closed = true
	c.mu.Unlock()

	c.cancel()
	c.pool.Close()
	c.calls.Wait() // each has yet to record its outcome
	if !first {
		return nil
	}
	return c.log.close()
}

// begin counts a call that [Client.Close] must wait for. The caller ends it with c.calls.Done.
func (c *Client) begin() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return pool.ErrClosed
	}
	c.calls.Add(1)
	return nil
}

// Attach declares that the local user will use a server. It connects to nothing yet.
// Until the last [Client.Detach], the server is stopped neither for idleness nor to make room.
func (c *Client) Attach(server string) error {
	if _, err := c.gate.Load().server(server); err != nil {
		return err
	}
	c.pool.Attach(server)
	return nil
}

// Detach undoes one [Client.Attach]. The last one closes the server's connection, as soon as no call is using it.
func (c *Client) Detach(server string) error {
	if wasAttached := c.pool.Detach(server); !wasAttached {
		return failure(StatusError, "server %q is not attached", server)
	}
	return nil
}

// isReloaded reports whether err only means that the gate must be passed again.
func isReloaded(err error) bool { return errors.Is(err, pool.ErrWithdrawn) }
