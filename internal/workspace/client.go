package workspace

import (
	"context"
	"errors"
	"slices"

	"github.com/mcpctl/mcpctl/internal/rescue"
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

func (s source) read() (a approved, err error) {
	l, err := s.Latest()
	if err != nil {
		return approved{}, err
	}
	// The lock is by far the largest file, so it is read beside the others.
	var lock *state.Lock
	var content []byte
	lockRead := rescue.Go(func() (err error) {
		lock, content, err = l.readLock()
		return err
	})
	if !s.alone {
		a.config, a.checks, err = l.LoadWithChecks()
	}
	if err != nil {
		return approved{}, err
	}
	policies, err := l.LoadPolicies()
	if err != nil {
		return approved{}, err
	}
	a.checks = slices.Concat(a.checks, policies, s.baseChecks)
	err = <-lockRead
	a.lock, a.content = lock, content
	if errors.Is(err, ErrNoLock) && !s.needsLock {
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
