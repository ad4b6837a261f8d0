package mcpclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/mcpctl/mcpctl/internal/launch"
	"github.com/mcpctl/mcpctl/internal/session"
	"github.com/mcpctl/mcpctl/state"
)

// The times that apply where a server's options give none.
const (
	defaultStartupTimeout  = state.Duration(time.Minute)
	defaultShutdownTimeout = state.Duration(5 * time.Second)
)

// dial starts or reaches a locked server for a caller, and lists its tools once.
func (c *Client) dial(ctx context.Context, s *server, caller string) (*connection, error) {
	server, err := c.launcher(s)
	if err != nil {
		return nil, err
	}
	if err := launch.Verify(c.opts.Dir, s.address, s.locked); err != nil {
		return nil, fromLaunch(err)
	}
	target, err := server.Prepare(ctx, s.locked.Pins)
	if err != nil {
		return nil, unreachable(s.address, err)
	}
	log := c.logFor(s, caller)
	if log != nil {
		logStderr(log, target)
	}
	opened, err := connect(ctx, target, s.address, s.locked, &c.opts)
	if err != nil {
		return nil, unreachable(s.address, err)
	}
	if c.opts.Recheck > 0 {
		opened.Watch()
	}
	conn := &connection{Session: opened, address: s.address, secrets: target.Credentials}
	if log != nil {
		conn.logLife(log)
	}
	if target.Hint != "" {
		conn.denied = sync.OnceFunc(func() { server.Warn(target.Hint) })
	}
	if _, err := c.recent(ctx, conn, time.Time{}); err != nil {
		conn.Close()
		return nil, unreachable(s.address, err)
	}
	return conn, nil
}

// CheckCredentials reports the credentials that a server lacks. It starts nothing.
func (c *Client) CheckCredentials(server string) error {
	s, err := c.gate.Load().server(server)
	if err != nil {
		return err
	}
	err = c.opts.launcher(server, s.locked.Launch, s.declared).CheckCredentials()
	if missing, ok := errors.AsType[*launch.Error](err); ok {
		return failure(StatusError, "%s", missing.Reason)
	}
	return err
}

// launcher returns how this run starts a server, unless it is held.
func (c *Client) launcher(s *server) (*launch.Server, error) {
	if c.opts.Hold != nil {
		if err := c.opts.Hold(s.address, s.locked); err != nil {
			return nil, failure(StatusDrift, "%s is held", s.address).because(err)
		}
	}
	server := c.opts.launcher(s.address, s.locked.Launch, s.declared)
	server.EmptyDir = c.opts.EmptyDir != nil && c.opts.EmptyDir(s.address, s.locked)
	server.Writable = s.writable()
	address := s.address
	server.Blocked = func(message string) {
		c.opts.Warn(address, message)
		c.log.blocked(address, message)
	}
	return server, nil
}

// connect shakes hands with a target. Of s it reads the launch, the options, and the revision that it last spoke.
func connect(ctx context.Context, target *launch.Target, address string, s *state.Server, o *Options) (
	*session.Session, error,
) {
	opts := &session.Options{
		Target: target,
		Identity: state.Identity{
			Name:         cmp.Or(s.Launch.Client.Name, o.Name),
			Version:      cmp.Or(s.Launch.Client.Version, o.Version),
			Capabilities: slices.Clone(s.Launch.Client.Capabilities), // it is a slice of the whole lock
		},
		Forward:         s.Launch.Forward,
		Protocol:        s.Launch.ProtocolVersion,
		LastProtocol:    s.Catalog.ProtocolVersion,
		Timeout:         time.Duration(cmp.Or(s.Options.StartupTimeout, defaultStartupTimeout)),
		ShutdownTimeout: time.Duration(cmp.Or(s.Options.ShutdownTimeout, defaultShutdownTimeout)),
		Warn:            func(message string) { o.Warn(address, message) },
	}
	if o.Trace != nil {
		opts.Trace = func(line string) { fmt.Fprintf(o.Trace, "[%s] %s\n", address, line) }
	}
	return session.Connect(ctx, opts)
}
