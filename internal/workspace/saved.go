package workspace

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/file/textfile"
	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

const savedVersion = 1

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
	saved := savedPlan{Version: savedVersion, Proposal: *p}
	saved.Locks.Prior, saved.Locks.Next = p.Prior.Encode(), p.Next.Encode()
	if p.Base != nil {
		saved.Locks.Base = p.Base.Encode()
	}
	return exact.Document(saved)
}

// Save writes a saved plan, over nothing but another one.
func (p *Proposal) Save(path string) error {
	if old, err := textfile.Read(path); err == nil && len(old) > 0 && !bytes.Contains(old[:min(len(old), 64)], []byte(`"mcpctl_plan"`)) {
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
		return nil, fmt.Errorf("%s is not a saved plan that this mcpctl can read: %w\nMake one with \"mcpctl plan --out FILE\"", path, err)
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
	case saved.Version != savedVersion:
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
// since a plan was saved. A server that is now held, or fails, is added to saved.
func (w *Workspace) Verify(ctx context.Context, saved *Proposal, opts Options) error {
	stale := func(what string) error {
		return fmt.Errorf("the saved plan is stale: %s changed since it was made\nRun \"mcpctl plan --out FILE\" again, and review it", what)
	}
	current, err := w.lock()
	switch {
	case err != nil:
		return err
	case w.Config.Digest() != saved.ConfigDigest:
		return stale("the configuration, or a variable,")
	case !bytes.Equal(current.Encode(), saved.Prior.Encode()):
		return stale("the lock")
	case len(saved.Held)+len(saved.Errors) > 0:
		return nil // it cannot be applied anyway
	}

	// If nothing has moved, then a plan that starts from the next lock is empty.
	opts.Refresh = opts.Refresh && saved.Refreshed
	if opts.Targets, opts.Upgrade, opts.Changed = saved.Targets, saved.Upgraded, false; opts.Base != nil {
		// From where the plan started, so that the digest that was trusted for it still holds.
		if w.screen(saved, saved.Prior, opts); len(saved.Held)+len(saved.Errors) > 0 {
			return nil
		}
	}
	opts.Base, opts.Upgrade = nil, false
	again, _, err := w.propose(ctx, opts, func() (*state.Lock, error) { return saved.Next, nil })
	if err != nil {
		return err
	}
	saved.Errors = again.Errors
	if changes := plan.Diff(saved.Next, again.Next).Changes; len(changes) > 0 {
		return stale("server " + changes[0].Server)
	}
	return nil
}
