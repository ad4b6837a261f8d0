package workspace

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/launch"
	"github.com/mcpctl/mcpctl/internal/launch/pins"
	"github.com/mcpctl/mcpctl/internal/trust"
	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

// DefaultParallelism is how many servers are checked at once.
const DefaultParallelism = 256

// Options say what to plan.
type Options struct {
	Targets     plan.Targets
	Refresh     bool
	Upgrade     bool
	Base        *trust.Base // may be nil
	Changed     bool        // only the servers that differ from Base
	Parallelism int

	// These are as in [mcpclient.Options].
	Offline bool
	Trace   io.Writer
	Warn    func(server, message string)
	// Progress, if set, is told how many servers have been checked. Calls do not overlap.
	Progress func(done, total int)
}

// Propose observes the servers. One that fails is in the proposal's Errors, and hides no other.
func (w *Workspace) Propose(ctx context.Context, opts Options) (*Proposal, error) {
	if err := opts.Targets.Check(w.Config, w.file.Lock); err != nil {
		return nil, err
	}
	checks, err := w.checksUnder(ctx, opts.Base)
	if err != nil {
		return nil, err
	}
	// Only the lock moves. The base knows a server by its old address, and so holds it at the new one.
	moves := plan.FindMoves(w.Config, w.file.Lock, opts.Targets)
	prior := moves.Apply(w.file.Lock)
	opts.Targets.Exclude = slices.Concat(opts.Targets.Exclude, moves.Deferred)
	p := w.newProposal(prior, opts)
	p.Moves = moves
	isolated := w.screen(p, opts)
	observed, err := w.complete(ctx, p, isolated, opts)
	if err != nil {
		return nil, err
	}
	for _, address := range plan.Servers(w.Config, prior) {
		locked := cmp.Or(prior.Servers[address], new(state.Server))
		if !p.checks(address) {
			continue
		}
		if err := p.Targets.CheckTools(address, locked.Catalog, observed[address].Catalog); err != nil {
			return nil, err
		}
	}
	p.Checks = checks.Run(p.Next, p.untried())
	return p, nil
}

func (w *Workspace) newProposal(prior *state.Lock, opts Options) *Proposal {
	p := &Proposal{
		Prior: prior, ConfigDigest: w.Config.Digest(), Targets: opts.Targets,
		Refreshed: opts.Refresh, Upgraded: opts.Upgrade, Latest: make(map[string]state.Package),
	}
	p.Sources, p.LockPath = w.Sources(w.Config)
	return p
}

// screen holds servers, and with Changed leaves out those that the branch does not touch.
// It returns the children that must start in an empty folder.
func (w *Workspace) screen(p *Proposal, opts Options) (isolated []string) {
	if opts.Base == nil {
		return nil
	}
	p.Base = opts.Base.Fork
	for _, address := range w.selected(p) {
		declared, locked := w.Config.Servers[address], p.Prior.Servers[address]
		pinned := cmp.Or(locked, new(state.Server)).Pins
		expected, err := launch.Expect(w.Config.Dir, &declared.Launch, pinned, opts.Upgrade)
		if err != nil && !errors.Is(err, pins.ErrNoMatch) {
			p.Errors = append(p.Errors, plan.Failure{Server: address, Message: err.Error()})
			continue
		}

		verdict := opts.Base.Judge(address, &declared.Launch, expected)
		switch {
		case opts.Changed && !verdict.Touched && isAsInBase(declared, locked, opts.Base.Lock.Servers[address]):
			p.Targets.Exclude = append(slices.Clone(p.Targets.Exclude), address)
		case verdict.Held != nil && opts.Refresh:
			p.Held = append(p.Held, *verdict.Held)
		case verdict.EmptyDir:
			isolated = append(isolated, address)
		}
	}
	return isolated
}

func isAsInBase(declared *state.Declared, locked, trusted *state.Server) bool {
	return declared.Matches(trusted) && exact.SameText(exact.Marshal(locked), exact.Marshal(trusted))
}

// selected returns, sorted, the declared servers that p has yet to check.
func (w *Workspace) selected(p *Proposal) []string {
	addresses := slices.Sorted(maps.Keys(w.Config.Servers))
	return slices.DeleteFunc(addresses, func(address string) bool { return !p.checks(address) })
}

// complete observes the servers that are left, and works out the next lock.
func (w *Workspace) complete(ctx context.Context, p *Proposal, isolated []string, opts Options) (
	observed map[string]state.Observation, err error,
) {
	if opts.Refresh {
		observed, err = w.observe(ctx, p, isolated, opts)
	}
	if err != nil {
		return nil, err
	}
	checked := plan.Targets{Include: p.Targets.Include, Exclude: slices.Clone(p.Targets.Exclude)}
	for _, failure := range p.Errors {
		checked.Exclude = append(checked.Exclude, failure.Server)
	}
	p.Next = plan.Propose(w.Config, p.Prior, observed, checked)
	p.Skipped = p.Targets.Skipped(plan.Servers(w.Config, p.Prior))
	return observed, nil
}
