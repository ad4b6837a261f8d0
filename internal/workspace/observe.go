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

	"github.com/mcpctl/mcpctl/internal/advice"
	"github.com/mcpctl/mcpctl/internal/file/paths"
	"github.com/mcpctl/mcpctl/internal/launch/pins"
	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/mcpclient"
	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

// observe checks servers side by side, and notes in p those that fail.
func (w *Workspace) observe(ctx context.Context, p *Proposal, isolated []string, opts Options) (
	map[string]state.Observation, error,
) {
	addresses := w.selected(p)
	places := semaphore.NewWeighted(int64(cmp.Or(opts.Parallelism, DefaultParallelism)))
	children := semaphore.NewWeighted(mcpclient.DefaultMaxChildren)
	finished := counter(len(addresses), opts.Progress)

	results, failures := make([]state.Observation, len(addresses)), make([]error, len(addresses))
	err := rescue.Each(addresses, len(addresses), func(i int, address string) error {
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
		defer finished()
		results[i], failures[i] = mcpclient.Observe(ctx, w.Config, address, &mcpclient.ObserveOptions{
			Environ: w.Env, Offline: opts.Offline, Trace: opts.Trace, Warn: opts.Warn,
			Locked: p.Prior.Servers[address], Upgrade: opts.Upgrade, EmptyDir: slices.Contains(isolated, address),
		})
		return nil
	})
	if err := cmp.Or(context.Cause(ctx), err); err != nil {
		return nil, err
	}

	observed := make(map[string]state.Observation)
	for i, address := range addresses {
		if err := cmp.Or(failures[i], w.checkPinsSpareLock(address, results[i].Pins)); err != nil {
			p.Errors = append(p.Errors, plan.Failure{Server: address, Message: advice.Message(err)})
			continue
		}
		observed[address] = results[i]
		p.note(address, results[i])
	}
	return observed, nil
}

// counter reports that none of total is done, and returns what reports each one more.
func counter(total int, report func(done, total int)) (oneMore func()) {
	if report == nil || total == 0 {
		return func() {}
	}
	report(0, total)
	var mu sync.Mutex
	done := 0
	return func() {
		mu.Lock()
		defer mu.Unlock()
		done++
		report(done, total)
	}
}

// note keeps what an observation says beyond the next lock.
func (p *Proposal) note(address string, o state.Observation) {
	if !o.Latest.IsZero() {
		p.Latest[address] = o.Latest
	}
	if o.Incomplete != "" {
		p.Incomplete = append(p.Incomplete, plan.Failure{Server: address, Message: o.Incomplete})
	}
	if o.NeedsUpgrade {
		p.NeedUpgrade = append(p.NeedUpgrade, address)
	}
}

// checkPinsSpareLock catches a lock, under another name than the usual, that would have to hold its own digest.
func (w *Workspace) checkPinsSpareLock(address string, pinned state.Pins) error {
	for name := range pinned.Files {
		if path.Base(name) != filepath.Base(w.Lock) {
			continue
		}
		dir := pins.Path(w.Config.Dir, w.Config.Servers[address].Launch.Stdio.Dir)
		if paths.Absolute(pins.Path(dir, name)) == paths.Absolute(w.Lock) {
			return fmt.Errorf("pin_files matches the lock, %s; narrow the pattern", name)
		}
	}
	return nil
}
