package workspace

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/mcpctl/mcpctl/internal/pins"
	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/mcpclient"
	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

// observe checks servers side by side, and notes in p those that fail.
func (w *Workspace) observe(ctx context.Context, p *Proposal, addresses []string, opts Options, locked func() (*state.Lock, error)) (map[string]state.Observation, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	parallelism := cmp.Or(opts.Parallelism, DefaultParallelism)
	places, children := semaphore.NewWeighted(int64(parallelism)), semaphore.NewWeighted(mcpclient.DefaultMaxChildren)

	var mu sync.Mutex
	observed := make(map[string]state.Observation)
	finished := 0
	progress := func() {
		if opts.Progress != nil && len(addresses) > 0 {
			opts.Progress(finished, len(addresses))
		}
	}
	progress()
	err := rescue.Each(addresses, len(addresses), func(_ int, address string) error {
		// A child waits for its own kind first, so that it keeps no HTTP server waiting.
		needed := []*semaphore.Weighted{children, places}
		if w.Config.Servers[address].Launch.Stdio == nil {
			needed = needed[1:]
		}
		for _, place := range needed {
			if err := place.Acquire(ctx, 1); err != nil {
				return err
			}
			defer place.Release(1)
		}
		o, err := mcpclient.Observe(ctx, w.Config, address, &mcpclient.ObserveOptions{Offline: opts.Offline, Trace: opts.Trace, Upgrade: opts.Upgrade, Locked: func() *state.Server {
			lock, err := locked()
			if err != nil {
				cancel(err)
				return nil
			}
			return lock.Servers[address]
		}})

		mu.Lock()
		defer mu.Unlock()
		finished++
		progress()
		if err = cmp.Or(err, w.checkPinsSpareLock(address, o.Pins)); err != nil {
			p.Errors = append(p.Errors, plan.Failure{Server: address, Message: err.Error()})
			return nil
		}
		if observed[address] = o; !o.Latest.IsZero() {
			p.Latest[address] = o.Latest
		}
		if o.Incomplete != "" {
			p.Incomplete = append(p.Incomplete, plan.Failure{Server: address, Message: o.Incomplete})
		}
		return nil
	})
	for _, failures := range [][]plan.Failure{p.Errors, p.Incomplete} {
		slices.SortFunc(failures, func(a, b plan.Failure) int { return cmp.Compare(a.Server, b.Server) })
	}
	return observed, cmp.Or(context.Cause(ctx), err)
}

// checkPinsSpareLock catches a lock, under another name than the usual, that would have to hold its own digest.
func (w *Workspace) checkPinsSpareLock(address string, pinned state.Pins) error {
	for name := range pinned.Files {
		dir := pins.Path(w.Config.Dir, w.Config.Servers[address].Launch.Stdio.Dir)
		if path.Base(name) == filepath.Base(w.Lock) && absolute(pins.Path(dir, name)) == absolute(w.Lock) {
			return fmt.Errorf("pin_files matches the lock, %s; narrow the pattern", name)
		}
	}
	return nil
}
