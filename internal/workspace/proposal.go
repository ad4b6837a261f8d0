package workspace

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/mcpctl/mcpctl/internal/trust"
	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

// A Proposal is a next lock with all that is needed to show it and to apply it.
type Proposal struct {
	// Prior is the lock with Moves made in it, so that a server that moves keeps its pins and its catalog.
	Prior, Next *state.Lock `json:"-"`
	Base        *state.Lock `json:"-"` // may be nil

	ConfigDigest string       `json:"config_digest"`
	Targets      plan.Targets `json:"targets,omitzero"`
	Moves        plan.Moves   `json:"moves,omitzero"`
	Refreshed    bool         `json:"refreshed"`
	Upgraded     bool         `json:"upgraded,omitzero"`

	Held    []plan.Held              `json:"held,omitempty"`
	Errors  []plan.Failure           `json:"errors,omitempty"`
	Skipped []string                 `json:"skipped,omitempty"`
	Latest  map[string]state.Package `json:"latest,omitempty"`
	// Checks has what Next fails.
	Checks []state.FailedCheck `json:"checks,omitempty"`
	// AlteredChecks and Unmanaged are only passed on to the plan.
	AlteredChecks []string         `json:"altered_checks,omitempty"`
	Unmanaged     []plan.Unmanaged `json:"unmanaged,omitempty"`
	// Incomplete has the servers whose drift is shown but cannot be applied, because they were not started.
	Incomplete []plan.Failure `json:"incomplete,omitempty"`
	// NeedUpgrade has those of them that an upgrade would start.
	NeedUpgrade []string `json:"need_upgrade,omitempty"`
	// Masked has, for each server whose launch a saved plan holds without its secrets, where those were.
	Masked map[string][]string `json:"masked,omitempty"`

	// Sources and LockPath have paths from the repository's root.
	Sources  map[string]state.Source `json:"sources,omitempty"`
	LockPath string                  `json:"lock_path,omitempty"`
}

// Plan returns what the proposal changes. It is worked out from the two locks
// each time, so what is shown cannot differ from what is applied.
func (p *Proposal) Plan() *plan.Plan {
	result := plan.Diff(p.Prior, p.Next)
	result.Standing = append(plan.Expiring(p.Next, time.Now()), result.Standing...)
	result.Held = p.Held
	result.Errors = p.Errors
	result.Checks = p.Checks
	result.AlteredChecks = p.AlteredChecks
	result.Unmanaged = p.Unmanaged
	result.Skipped = slices.Clone(p.Skipped)
	for _, server := range p.Incomplete {
		result.Skipped = append(result.Skipped, fmt.Sprintf("the catalog of %s (%s)", server.Server, server.Message))
	}
	for i, c := range result.Changes {
		result.Changes[i].NeedsUpgrade = c.Kind == state.KindPins && slices.Contains(p.NeedUpgrade, c.Server)
	}
	for _, address := range slices.Sorted(maps.Keys(p.Latest)) {
		if server := p.Next.Servers[address]; server != nil {
			result.AddUpgrade(address, server.Pins.Package, p.Latest[address])
		}
	}
	for _, address := range slices.Sorted(maps.Keys(p.Masked)) {
		for _, place := range p.Masked[address] {
			result.AddSecret(address, place)
		}
	}
	result.AddMoves(p.Moves)
	if p.Base != nil {
		if approved := plan.Diff(p.Base, p.Moves.Undo(p.Prior)); len(approved.Changes) > 0 {
			approved.Standing = nil // the plan itself has them
			result.Approved = approved
		}
	}
	return result
}

// Unobserved returns the servers whose launch would be locked without having been tried.
func (p *Proposal) Unobserved() (addresses []string) {
	if p.Refreshed {
		return nil
	}
	for _, address := range p.Next.Addresses() {
		if prior := p.Prior.Servers[address]; prior == nil || !prior.Launch.Equal(&p.Next.Servers[address].Launch) {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// untried returns the servers whose launch is new and whose code has not been measured. None of them can be applied.
func (p *Proposal) untried() (addresses []string) {
	for address, next := range p.Next.Servers {
		prior := p.Prior.Servers[address]
		if wasObserved := p.Refreshed && p.checks(address); wasObserved || prior == next {
			continue
		}
		if prior == nil || !prior.Launch.Equal(&next.Launch) {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// OnlyRevokes reports whether Next takes some access away from the lock, and gives none.
func (p *Proposal) OnlyRevokes() bool {
	_, gained := trust.Narrow(p.Prior, p.Next)
	_, lost := trust.Narrow(p.Next, p.Prior)
	return gained == nil && lost != nil && len(p.Moves.Renamed) == 0
}

// checks reports whether a server is among the targets, and has been neither held nor found to fail.
func (p *Proposal) checks(address string) bool {
	return p.Targets.Selects(address) &&
		!slices.ContainsFunc(p.Held, func(h plan.Held) bool { return h.Server == address }) &&
		!slices.ContainsFunc(p.Errors, func(f plan.Failure) bool { return f.Server == address })
}
