package mcpclient

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/mcpctl/mcpctl/internal/audit"
	"github.com/mcpctl/mcpctl/internal/model/policy"
	"github.com/mcpctl/mcpctl/internal/text/words"
	"github.com/mcpctl/mcpctl/state"
)

// A Client calls approved tools. It is safe for concurrent use, and is meant to be kept.
type Client struct {
	opts     Options
	gate     atomic.Pointer[gate]
	pool     *pool
	log      *audit.Log
	logError atomic.Pointer[error] // the first record that was lost after its call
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
func New(lock *state.Lock, opts *Options) (c *Client, err error) {
	c = &Client{opts: opts.withDefaults()}
	if c.opts.Dir, err = filepath.Abs(c.opts.Dir); err != nil {
		return nil, err
	}
	if c.opts.AuditLog != "" {
		if c.log, err = audit.Open(c.opts.AuditLog); err != nil {
			return nil, err
		}
	}
	c.pool = newPool(&c.opts)
	c.Reload(lock, c.opts.Config)
	return c, nil
}

// Reload makes c obey another lock and configuration, which may be nil.
// Calls that have been sent finish. Connections whose launch is unchanged are kept.
func (c *Client) Reload(lock *state.Lock, config *state.Config) {
	if old := c.gate.Swap(newGate(lock, config, &c.opts)); old != nil {
		old.replaced.Store(true)
	}
	c.pool.reload(lock)
}

// Close ends every connection and child process, and with them any call in flight.
// Its error is that of an audit record that could not be written.
func (c *Client) Close() error {
	if !c.pool.close() || c.log == nil {
		return nil
	}
	return errors.Join(*cmp.Or(c.logError.Load(), new(error)), c.log.Close())
}

// Attach declares that the caller will use a server. It connects to nothing yet.
func (c *Client) Attach(server string) error {
	if _, err := c.gate.Load().server(server); err != nil {
		return err
	}
	return c.pool.attach(server, +1)
}

// Detach undoes one [Client.Attach]. The last one closes the server's
// connection, as soon as no call is using it.
func (c *Client) Detach(server string) error { return c.pool.attach(server, -1) }

// A Tool is an approved tool, in the lock's wording.
type Tool struct {
	Server, Name string
	Definition   json.RawMessage
	Policy       state.Policy
}

// Tool returns an approved tool from the lock, whether or not its effects are available.
func (c *Client) Tool(server, tool string) (Tool, error) {
	a, err := c.gate.Load().approve(server, tool)
	if err != nil {
		return Tool{}, err
	}
	return a.Tool, nil
}

// List connects to a server and returns, sorted, its allowed tools that still match
// the lock, less those that Offline rules out. If some do not match, it returns the
// others together with an error of [StatusDrift].
func (c *Client) List(ctx context.Context, server string) ([]Tool, error) {
	g := c.gate.Load()
	s, err := g.server(server)
	if err == nil {
		err = cmp.Or(s.unapproved, g.reachable(s))
	}
	if err != nil {
		return nil, err
	}
	conn, live, err := c.pool.checked(ctx, s, EveryCall)
	if errors.Is(err, errReloaded) {
		return c.List(ctx, server)
	} else if err != nil {
		return nil, err
	}
	c.pool.release(conn)

	tools := []Tool{}
	var drifted []string
	unlocked := 0
	for _, name := range slices.Sorted(maps.Keys(s.locked.Catalog.Tools)) {
		a, err := g.approve(server, name)
		if err == nil {
			err = live.match(a)
		}
		if e, _ := errors.AsType[*Error](err); StatusOf(err) == StatusDrift {
			drifted = append(drifted, e.Reason)
		} else if err == nil && (!c.opts.Offline || !slices.Contains(a.Policy.Effects, state.NetworkRead)) {
			tools = append(tools, a.Tool)
		}
	}
	for name := range live.catalog.Tools {
		if s.locked.Catalog.Tools[name] == nil && policy.New(s.rules()).Admits(name) {
			unlocked++
		}
	}
	if unlocked > 0 {
		drifted = append(drifted, fmt.Sprintf("%s advertises %s that its rules allow but the lock does not have", server, words.Count(unlocked, "tool")))
	}
	if drifted != nil {
		return tools, failure(StatusDrift, "%s", strings.Join(drifted, "\n")).advise(`Run "mcpctl plan" to review the change.`)
	}
	return tools, nil
}
