package workspace

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/file/textfile"
	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

// savedVersion is that of the locks in a saved plan. The rest of version 1 reads as it is.
const savedVersion = 2

// A savedPlan is a [Proposal] in a file. It holds locks, not the changes between them.
type savedPlan struct {
	Version  int `json:"mcpctl_plan"`
	Proposal `json:",embed"`
	Locks    struct {
		Prior json.RawMessage `json:"prior"`
		Next  json.RawMessage `json:"next"`
		Base  json.RawMessage `json:"base,omitzero"`
	} `json:"locks"`
}

// Encode returns the content of a saved plan.
func (p *Proposal) Encode() []byte {
	saved := savedPlan{Version: savedVersion, Proposal: p.masked()}
	saved.Locks.Prior = p.Prior.Encode()
	saved.Locks.Next = saved.Next.Encode()
	if p.Base != nil {
		saved.Locks.Base = p.Base.Encode()
	}
	return exact.Document(saved)
}

// Save writes a saved plan, over nothing but another one.
func (p *Proposal) Save(path string) error {
	old, _ := textfile.Read(path) // it need not exist
	if start := old[:min(len(old), 64)]; len(start) > 0 && !bytes.Contains(start, []byte(`"mcpctl_plan"`)) {
		return fmt.Errorf("%s exists and is not a saved plan; name another file in --out", path)
	}
	if err := os.WriteFile(path, p.Encode(), 0o666); err != nil {
		return fmt.Errorf("cannot save the plan: %w", err)
	}
	return nil
}

// ReadProposal reads a saved plan.
func ReadProposal(path string) (*Proposal, error) {
	content, err := textfile.Read(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the saved plan: %w", err)
	}
	p, err := DecodeProposal(content)
	if err != nil {
		return nil, fmt.Errorf("%s is not a saved plan that this mcpctl can read: %w\n"+
			`Make one with "mcpctl plan --out FILE"`, path, err)
	}
	return p, nil
}

// DecodeProposal reads the content of a saved plan.
func DecodeProposal(content []byte) (*Proposal, error) {
	var saved savedPlan
	err := jsonv2.Unmarshal(content, &saved, jsonv2.RejectUnknownMembers(true))
	switch {
	case saved.Version > savedVersion:
		return nil, errors.New("a newer mcpctl wrote it")
	case saved.Version < 1:
		return nil, errors.New("it does not start as one")
	case err != nil:
		return nil, errors.New("it is damaged")
	}
	p := &saved.Proposal
	var prior, next, base error
	p.Prior, prior = state.Decode(saved.Locks.Prior)
	p.Next, next = state.Decode(saved.Locks.Next)
	if saved.Locks.Base != nil {
		p.Base, base = state.Decode(saved.Locks.Base)
	}
	if cmp.Or(prior, next, base) != nil {
		return nil, errors.New("a lock in it is damaged")
	}
	return p, nil
}

// Verify returns an error if the configuration, the lock or a server has changed
// since a plan was saved. A server that is now held or fails, and a check that now does, is added to saved.
func (w *Workspace) Verify(ctx context.Context, saved *Proposal, opts Options) error {
	moves := plan.FindMoves(w.Config, w.file.Lock, saved.Targets)
	switch {
	case w.Config.Digest() != saved.ConfigDigest:
		return stale("the configuration, or a variable,")
	case !maps.Equal(moves.Renamed, saved.Moves.Renamed),
		!bytes.Equal(moves.Apply(w.file.Lock).Encode(), saved.Prior.Encode()):
		return stale("the lock")
	}
	if err := saved.unmask(w.Config); err != nil {
		return err
	}
	checks, err := w.checksUnder(ctx, opts.Base)
	if err != nil {
		return err
	}
	// What failed then still counts: the plan may have been made under a policy that this run does not name.
	saved.Checks = withFailures(saved.Checks, checks.Run(saved.Next, saved.untried()))
	if len(saved.Held)+len(saved.Errors)+len(saved.Incomplete) > 0 {
		return nil // it cannot be applied anyway, and what it did not run must not be run now
	}
	opts.Targets = saved.Targets
	opts.Refresh = opts.Refresh && saved.Refreshed
	opts.Changed = false

	// Servers are screened from where the plan started, so that the digest that was trusted for it still holds.
	opts.Upgrade = saved.Upgraded
	isolated := w.screen(saved, opts)
	if len(saved.Held)+len(saved.Errors) > 0 {
		return nil
	}

	// If nothing has moved, then a plan that starts from the next lock is empty.
	opts.Upgrade = false
	again := w.newProposal(saved.Next, opts)
	if _, err := w.complete(ctx, again, isolated, opts); err != nil {
		return err
	}
	saved.Errors = again.Errors
	// A plan that format 1 saved locks no tree or digest, and is not stale for that.
	isFirstPin := func(c plan.Change) bool { return c.Kind == state.KindPins && !c.Blocking }
	changes := slices.DeleteFunc(plan.Diff(decided(saved.Next), decided(again.Next)).Changes, isFirstPin)
	if len(changes) > 0 {
		return stale("server " + changes[0].Server)
	}
	return nil
}

// decided returns a lock as the gate takes it, with each undecided tool a mutation.
// A plan that format 1 saved has such tools, and is not stale for that.
func decided(lock *state.Lock) *state.Lock {
	next := &state.Lock{Servers: make(map[string]*state.Server)}
	for address, s := range lock.Servers {
		server := *s
		server.Policies = maps.Clone(s.Policies)
		for name, policy := range s.Policies {
			if policy.Undecided {
				policy.Undecided = false
				policy.Effects = []state.Effect{state.Mutation}
				server.Policies[name] = policy
			}
		}
		next.Servers[address] = &server
	}
	return next
}

func stale(what string) error {
	return fmt.Errorf("the saved plan is stale: %s changed since it was made\n"+
		`Run "mcpctl plan --out FILE" again, and review it`, what)
}
