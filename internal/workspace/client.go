package workspace

import (
	"errors"

	"github.com/mcpctl/mcpctl/internal/trust"
	"github.com/mcpctl/mcpctl/mcpclient"
	"github.com/mcpctl/mcpctl/state"
)

// A source reads what the gate obeys. Whether the lock stands alone is settled
// at the start, so that removing the configuration later widens nothing.
type source struct {
	Location
	alone     bool
	needsLock bool // else a missing lock is one that approves nothing
}

// approved is one reading of a source.
type approved struct {
	config  *state.Config // nil for a lock alone
	lock    *state.Lock
	content []byte // of the lock
}

func (l Location) source() source {
	alone := l.isLockAlone()
	return source{Location: l, alone: alone, needsLock: alone}
}

func (s source) read() (a approved, err error) {
	if !s.alone {
		a.config, err = s.LoadConfig()
	}
	if err != nil {
		return approved{}, err
	}
	a.lock, a.content, err = s.readLock()
	if _, missing := errors.AsType[*noLockError](err); missing && !s.needsLock {
		a.lock = new(state.Lock)
		return a, nil
	}
	return a, err
}

// Client opens the gate on the lock as it is now, narrowed by the configuration and by base, which may be nil.
func (l Location) Client(base *trust.Base, opts mcpclient.Options) (*mcpclient.Client, error) {
	a, err := l.source().read()
	if err != nil {
		return nil, err
	}
	return l.newClient(a, base, opts)
}

func (l Location) newClient(a approved, base *trust.Base, opts mcpclient.Options) (*mcpclient.Client, error) {
	opts.Config = a.config
	opts.Dir = l.dir()
	opts.Environ = l.Env
	opts.Hold = func(address string, locked *state.Server) error {
		return base.Judge(address, &locked.Launch, locked.Pins).Err()
	}
	opts.EmptyDir = func(address string, locked *state.Server) bool {
		return base.Judge(address, &locked.Launch, locked.Pins).EmptyDir
	}
	return mcpclient.New(a.lock, &opts)
}
