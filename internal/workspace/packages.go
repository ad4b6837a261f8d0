package workspace

import (
	"cmp"
	"context"
	"path/filepath"
	"sync"
	"time"

	"github.com/mcpctl/mcpctl/internal/file/userdir"
	"github.com/mcpctl/mcpctl/internal/launch"
	"github.com/mcpctl/mcpctl/internal/launch/source/machine"
	"github.com/mcpctl/mcpctl/internal/model/address"
	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/internal/trust"
	"github.com/mcpctl/mcpctl/state"
)

// Unused is how long an install stays in the cache after a lock last used it.
const Unused = 30 * 24 * time.Hour

// parallelPackages is how many servers' packages are fetched or looked up at once.
const parallelPackages = 16

// PackageOptions say which of a lock's packages to work on.
type PackageOptions struct {
	Servers []string    // all, if it is empty
	Base    *trust.Base // may be nil
	Offline bool
	// Warn and Done must be set. Done is told of each server as it ends. No two calls overlap.
	Warn func(server, message string)
	Done func(p Package, done, total int)
}

// A Package is the pin of one server, and what became of it.
type Package struct {
	Server string
	Pinned state.Package
	// Held and Err say why nothing did, if either is set.
	Held, Err error

	Fetched bool   // by [Location.Install]
	Newest  string // by [Location.Outdated]
}

// Install fills the cache from the lock. It starts no server.
func (l Location) Install(ctx context.Context, opts PackageOptions) ([]Package, error) {
	return l.eachPackage(ctx, opts, func(s *launch.Server, p *Package) {
		p.Fetched, p.Err = s.Install(ctx, p.Pinned)
	})
}

// Outdated looks up the newest version of each package in the lock.
func (l Location) Outdated(ctx context.Context, opts PackageOptions) ([]Package, error) {
	return l.eachPackage(ctx, opts, func(s *launch.Server, p *Package) {
		p.Newest, p.Err = s.Newest(ctx, p.Pinned)
	})
}

// Prune removes the installs that have been [Unused], and returns how many there were.
func (l Location) Prune(ctx context.Context) (int, error) {
	cache, err := userdir.Cache(l.Env)
	if err != nil {
		return 0, err
	}
	return machine.Prune(ctx, cache, time.Now().Add(-Unused))
}

// eachPackage works on the packages side by side. A held server is left alone: its launch
// says which registry gets the user's login, and its pins which install scripts run.
func (l Location) eachPackage(ctx context.Context, opts PackageOptions, work func(*launch.Server, *Package)) (
	[]Package, error,
) {
	lock, err := l.ReadLock()
	if err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(l.dir())
	if err != nil {
		return nil, err
	}
	packages, err := pinnedPackages(lock, opts)
	if err != nil {
		return nil, err
	}

	var telling sync.Mutex
	done := 0
	err = rescue.Each(packages, parallelPackages, func(i int, p Package) error {
		locked := lock.Servers[p.Server]
		warn := func(message string) {
			telling.Lock()
			defer telling.Unlock()
			opts.Warn(p.Server, message)
		}
		p.Held = opts.Base.Judge(p.Server, &locked.Launch, locked.Pins).Err()
		if p.Held == nil {
			work(&launch.Server{
				Address: p.Server, Launch: &locked.Launch, Dir: dir, Env: l.Env, Offline: opts.Offline,
				Warn: warn, Blocked: warn,
			}, &p)
		}
		packages[i] = p

		telling.Lock()
		defer telling.Unlock()
		done++
		opts.Done(p, done, len(packages))
		return nil
	})
	return packages, cmp.Or(context.Cause(ctx), err)
}

func pinnedPackages(lock *state.Lock, opts PackageOptions) (packages []Package, err error) {
	addresses := lock.Addresses()
	if err := address.CheckSelectors(opts.Servers, addresses); err != nil {
		return nil, err
	}
	for _, addr := range addresses {
		locked := lock.Servers[addr]
		switch {
		case !address.Picked(opts.Servers, addr):
		case !locked.Pins.Package.IsZero():
			packages = append(packages, Package{Server: addr, Pinned: locked.Pins.Package})
		case launch.HasPackage(&locked.Launch):
			opts.Warn(addr, `The lock does not pin its package yet. Run "mcpctl apply".`)
		}
	}
	return packages, nil
}
