package workspace

import (
	"context"
	"errors"
	"slices"

	"github.com/mcpctl/mcpctl/internal/trust"
	"github.com/mcpctl/mcpctl/mcpclient"
	"github.com/mcpctl/mcpctl/state"
)

// A source reads what the gate obeys. Whether the lock stands alone is settled
// at the start, so that removing the configuration later widens nothing.
type source struct {
	Location
	base       *trust.Base // may be nil
	baseChecks Checks
	alone      bool
	needsLock  bool // else a missing lock is one that approves nothing
}

// approved is one reading of a source.
type approved struct {
	config  *state.Config // nil for a lock alone
	checks  Checks
	lock    *state.Lock
	content []byte // of the lock
}

func (l Location) source(ctx context.Context, base *trust.Base) (source, error) {
	alone := l.isLockAlone()
	checks, err := l.baseChecks(ctx, base)
	return source{Location: l, base: base, baseChecks: checks, alone: alone, needsLock: alone || l.hasFetchedLock()}, err
}

func (s source) read() (approved, error) {
	l, err := s.Latest()
	if err != nil {
		return approved{}, err
	}
	var lock *state.Lock
	var content []byte
	config, checks, err := l.loadBeside(s.alone, func() (err error) {
		lock, content, err = l.readLock()
		return err
	})
	if err != nil && !errors.Is(err, ErrNoLock) {
		return approved{}, err
	}
	a := approved{config, slices.Concat(checks, s.baseChecks), lock, content}
	if err != nil && !s.needsLock {
		a.lock = new(state.Lock)
		return a, nil
	}
	return a, err
}

// Client opens the gate on the lock as it is now, narrowed by the configuration,
// by the checks and by base, which may be nil.
func (l Location) Client(ctx context.Context, base *trust.Base, opts mcpclient.Options) (*mcpclient.Client, error) {
	s, err := l.source(ctx, base)
	if err != nil {
		return nil, err
	}
	a, err := s.read()
	if err != nil {
		return nil, err
	}
	opts.Vet = a.checks.vet
	return s.newClient(a, opts)
}

func (s source) newClient(a approved, opts mcpclient.Options) (*mcpclient.Client, error) {
	opts.Config = a.config
	opts.Dir = s.dir()
	opts.Environ = s.Env
	opts.Hold = func(address string, locked *state.Server) error {
		return s.base.Judge(address, &locked.Launch, locked.Pins).Err()
	}
	opts.EmptyDir = func(address string, locked *state.Server) bool {
		return s.base.Judge(address, &locked.Launch, locked.Pins).EmptyDir
	}
	return mcpclient.New(a.lock, &opts)
}
