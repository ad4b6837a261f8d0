package workspace

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

// DefaultParallelism is how many servers are checked at once.
const DefaultParallelism = 64

// Options say what to plan.
type Options struct {
	Offline     bool
	Trace       io.Writer
	Targets     plan.Targets
	Refresh     bool
	Upgrade     bool
	Base        *Base // may be nil
	Changed     bool  // only the servers that differ from Base
	Parallelism int
	// Progress, if set, is told how many servers have been checked. Calls do not overlap.
	Progress func(done, total int)
}

// A Proposal is a next lock with all that is needed to show it and to apply it.
type Proposal struct {
	Prior, Next *state.Lock `json:"-"`
	Base        *state.Lock `json:"-"` // may be nil

	ConfigDigest string       `json:"config_digest"`
	Targets      plan.Targets `json:"targets,omitzero"`
	Refreshed    bool         `json:"refreshed"`
	Upgraded     bool         `json:"upgraded,omitzero"`

	Held    []plan.Held              `json:"held,omitempty"`
	Errors  []plan.Failure           `json:"errors,omitempty"`
	Skipped []string                 `json:"skipped,omitempty"`
	Latest  map[string]state.Package `json:"latest,omitempty"`
	// Incomplete has the servers whose drift is shown but cannot be applied.
	Incomplete []plan.Failure `json:"incomplete,omitempty"`

	// Sources and LockPath have paths from the repository's root.
	Sources  map[string]state.Source `json:"sources,omitempty"`
	LockPath string                  `json:"lock_path,omitempty"`
}

// Plan returns what the proposal changes. It is worked out from the two locks
// each time, so what is shown cannot differ from what is applied.
func (p *Proposal) Plan() *plan.Plan {
	result := plan.Diff(p.Prior, p.Next)
	result.Held, result.Errors, result.Skipped = p.Held, p.Errors, slices.Clone(p.Skipped)
	for _, server := range p.Incomplete {
		result.Skipped = append(result.Skipped, fmt.Sprintf("the catalog of %s (%s)", server.Server, server.Message))
	}
	for _, address := range slices.Sorted(maps.Keys(p.Latest)) {
		if server := p.Next.Servers[address]; server != nil {
			result.AddUpgrade(address, server.Pins.Package, p.Latest[address])
		}
	}
	if p.Base != nil {
		if approved := plan.Diff(p.Base, p.Prior); len(approved.Changes) > 0 {
			result.Approved = approved
		}
	}
	return result
}

// Unobserved returns the servers whose launch would be locked without having been tried.
func (p *Proposal) Unobserved() (addresses []string) {
	for _, address := range p.Next.Addresses() {
		if prior := p.Prior.Servers[address]; !p.Refreshed && (prior == nil || !prior.Launch.Equal(&p.Next.Servers[address].Launch)) {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// Propose observes the servers. One that fails is in the proposal's Errors, and hides no other.
func (w *Workspace) Propose(ctx context.Context, opts Options) (*Proposal, error) {
	targeted := len(opts.Targets.Include)+len(opts.Targets.Exclude) > 0
	if targeted {
		prior, err := w.lock()
		if err != nil {
			return nil, err
		}
		if err := opts.Targets.Check(w.Config, prior); err != nil {
			return nil, err
		}
	}
	p, observed, err := w.propose(ctx, opts, w.lock)
	if err != nil || !targeted {
		return p, err
	}
	for _, address := range slices.Sorted(maps.Keys(w.Config.Servers)) {
		if p.Targets.Selects(address) && !p.isHeld(address) && !p.hasFailed(address) {
			prior := cmp.Or(p.Prior.Servers[address], new(state.Server))
			if err := p.Targets.CheckTools(address, prior.Catalog, observed[address].Catalog); err != nil {
				return nil, err
			}
		}
	}
	return p, nil
}

// propose calls locked as late as it can, so that servers start while the lock is read.
func (w *Workspace) propose(ctx context.Context, opts Options, locked func() (*state.Lock, error)) (*Proposal, map[string]state.Observation, error) {
	p := &Proposal{ConfigDigest: w.Config.Digest(), Targets: opts.Targets, Refreshed: opts.Refresh, Upgraded: opts.Upgrade, Latest: make(map[string]state.Package)}
	p.Sources, p.LockPath = w.Sources(w.Config)
	if opts.Base != nil {
		prior, err := locked()
		if err != nil {
			return nil, nil, err
		}
		w.screen(p, prior, opts)
	}
	addresses := slices.DeleteFunc(slices.Sorted(maps.Keys(w.Config.Servers)), func(address string) bool {
		return !opts.Refresh || !p.Targets.Selects(address) || p.isHeld(address) || p.hasFailed(address)
	})
	observed, err := w.observe(ctx, p, addresses, opts, locked)
	if err == nil {
		p.Prior, err = locked()
	}
	if err != nil {
		return nil, nil, err
	}

	checked := plan.Targets{Include: p.Targets.Include, Exclude: slices.Clone(p.Targets.Exclude)}
	for _, failure := range p.Errors {
		checked.Exclude = append(checked.Exclude, failure.Server)
	}
	p.Next = plan.Propose(w.Config, p.Prior, observed, checked)
	p.Skipped = p.Targets.Skipped(plan.Servers(w.Config, p.Prior))
	return p, observed, nil
}

func (p *Proposal) isHeld(address string) bool {
	return slices.ContainsFunc(p.Held, func(h plan.Held) bool { return h.Server == address })
}

func (p *Proposal) hasFailed(address string) bool {
	return slices.ContainsFunc(p.Errors, func(f plan.Failure) bool { return f.Server == address })
}
