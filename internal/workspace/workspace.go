// Package workspace holds the steps of plan and apply for one configuration and its lock,
// and keeps a client in line with those files. It never prints.
package workspace

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mcpctl/mcpctl/internal/trust"
	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

// A Workspace is a configuration and its lock, both read.
type Workspace struct {
	Location
	Config *state.Config
	checks Checks // first those of the configuration, and then those of the policies
	file   *state.File
}

// Open reads the configuration, the policies and the lock. A missing lock is one that approves nothing.
func Open(l Location) (*Workspace, error) {
	var file *state.File
	config, checks, err := l.loadBeside(false, func() (err error) {
		file, err = state.ReadFile(l.LockPath())
		return err
	})
	if err != nil {
		return nil, err
	}
	return &Workspace{Location: l, Config: config, checks: checks, file: file}, nil
}

// checksUnder adds those of a base, which may be nil.
func (w *Workspace) checksUnder(ctx context.Context, base *trust.Base) (Checks, error) {
	ofBase, err := w.baseChecks(ctx, base)
	return slices.Concat(w.checks, ofBase), err
}

// AlteredChecks returns the checks of a base, which may be nil, that the configuration has removed or changed.
func (w *Workspace) AlteredChecks(ctx context.Context, base *trust.Base) ([]string, error) {
	return base.AlteredChecks(ctx, w.ConfigPath(), w.variables(), w.checks[0].Checks)
}

// Apply writes the lock that was proposed, if the file is still the one that was read.
func (w *Workspace) Apply(ctx context.Context, p *Proposal) error {
	err := w.file.Replace(ctx, p.Next)
	if errors.Is(err, state.ErrChanged) {
		return fmt.Errorf("%w, so nothing was written\nRun \"mcpctl apply\" again", err)
	}
	return err
}

// Unconfirmed returns how the lock differs from this user's receipt if a gateway would withhold any of it, else nil.
func (w *Workspace) Unconfirmed(ctx context.Context) (*plan.Plan, error) {
	receipt, err := w.receipt()
	if err != nil {
		return nil, nil // with no place for receipts, there is none to exceed
	}
	trusted, err := receipt.Exceeded(ctx, w.file.Lock)
	if err != nil || trusted == nil {
		return nil, err
	}
	unconfirmed := plan.Diff(trusted, w.file.Lock)
	unconfirmed.Standing = nil
	return unconfirmed, nil
}

// Confirm records that this user has approved the lock, as it was read or as [Workspace.Apply] wrote it.
func (w *Workspace) Confirm(ctx context.Context) error {
	receipt, err := w.receipt()
	if err != nil {
		return err
	}
	return receipt.Confirm(ctx, w.file.Lock)
}

// ConfirmRevocations is [Workspace.Confirm] for only what the lock takes away.
func (w *Workspace) ConfirmRevocations(ctx context.Context) error {
	receipt, err := w.receipt()
	if err != nil {
		return err
	}
	return receipt.Revoke(ctx, w.file.Lock)
}

func (l Location) receipt() (*trust.Receipt, error) { return trust.ReceiptFor(l.LockPath(), l.Env) }
