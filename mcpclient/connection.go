package mcpclient

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/mcpctl/mcpctl/internal/launch/oauth"
	"github.com/mcpctl/mcpctl/internal/npm"
	"github.com/mcpctl/mcpctl/internal/pins"
	"github.com/mcpctl/mcpctl/internal/secret"
	"github.com/mcpctl/mcpctl/internal/session"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/state"
)

// A connection is a session in the pool. The pool's mutex guards all but the session.
type connection struct {
	*session.Session
	secrets  *secret.Redactor
	checking chan struct{} // held while the tools are listed

	slot      *slot
	locked    *state.Server // what was started
	users     int
	idle      *time.Timer
	idleSince time.Time
}

func (c *connection) children() int {
	if c.locked.Launch.Stdio != nil {
		return 1
	}
	return 0
}

// serves reports whether c is what a locked server would start.
func (c *connection) serves(locked *state.Server) bool {
	return locked == c.locked || locked != nil && locked.Launch.Equal(&c.locked.Launch) && locked.Pins.Equal(c.locked.Pins)
}

func (c *connection) connect(ctx context.Context, s *server, opts *Options) error {
	if opts.Hold != nil {
		if err := opts.Hold(s.address, s.locked); err != nil {
			return failure(StatusDrift, "%s is held", s.address).because(err)
		}
	}
	if err := s.checkPins(opts.Dir); err != nil {
		return err
	}
	l := launch{address: s.address, Launch: &s.locked.Launch, options: s.locked.Options, declared: s.declared, opts: opts}
	err := l.readCredentials()
	if err != nil {
		return err
	}
	c.Session, err = l.connect(ctx, s.locked.Pins.Package, func() string { return s.locked.Catalog.ProtocolVersion })
	if err != nil {
		return unreachable(s.address, err)
	}
	if c.secrets = l.secrets; opts.Recheck > 0 {
		c.Watch()
	}
	return nil
}

// unreachable gives its status to an error from before a call was sent.
func unreachable(address string, err error) error {
	if _, classified := errors.AsType[*Error](err); classified {
		return err
	}
	if auth, ok := errors.AsType[*oauth.Error](err); ok && auth.Lasting {
		return failure(StatusError, "%s is not authorised", address).because(err)
	}
	if errors.Is(err, npm.ErrIntegrity) {
		return failure(StatusDrift, "the package of %s no longer matches the lock", address).because(err).advise(reviewAdvice)
	}
	return failure(StatusNotSent, "%s could not be reached", address).because(err)
}

// checkPins compares a server's files with the lock.
func (s *server) checkPins(dir string) error {
	files, err := pins.Files(dir, s.locked.Launch.Stdio)
	drift := failure(StatusDrift, "the pinned files of %s no longer match the lock", s.address).
		advise(`The server was not started. Run "mcpctl plan" to review the change.`)
	switch {
	case errors.Is(err, pins.ErrNoMatch):
		return drift.because(err)
	case err != nil:
		return failure(StatusError, "the pinned files of %s cannot be read", s.address).because(err)
	case maps.Equal(files, s.locked.Pins.Files):
		return nil
	}
	var changed []string
	for _, name := range slices.Concat(slices.Collect(maps.Keys(files)), slices.Collect(maps.Keys(s.locked.Pins.Files))) {
		if files[name] != s.locked.Pins.Files[name] {
			changed = append(changed, hidden.Escape(name))
		}
	}
	slices.Sort(changed)
	if changed = slices.Compact(changed); len(changed) > 5 {
		changed = append(changed[:5], fmt.Sprintf("and %d more", len(changed)-5))
	}
	return drift.because(errors.New(strings.Join(changed, ", ")))
}
