package state

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/mcpctl/mcpctl/internal/model/address"
)

// A Lock is what has been approved. The zero value approves nothing.
type Lock struct {
	// Servers are keyed by address.
	Servers map[string]*Server
}

// A Server is one entry of a [Lock].
type Server struct {
	Launch    Launch    `json:"launch"`
	Pins      Pins      `json:"pins,omitzero"`
	Options   Options   `json:"options,omitzero"`
	Allowlist Allowlist `json:"rules,omitzero"`
	// Policies has an entry for each allowed tool, and no other.
	Policies map[string]Policy `json:"policies,omitempty"`
	Catalog  Catalog           `json:"catalog,omitzero"`
}

// An Observation is what was found on connecting to a server.
type Observation struct {
	Pins    Pins
	Catalog Catalog
	// Latest is the release that the package as written now resolves to, if that is not the pinned one.
	Latest Package
	// NeedsUpgrade is true if the server was not started because its pinned files have changed.
	NeedsUpgrade bool
	// Incomplete, if set, says why the server was not started. The catalog is then the locked one.
	Incomplete string
}

// Addresses returns the addresses of the locked servers, sorted.
func (l *Lock) Addresses() []string { return slices.Sorted(maps.Keys(l.Servers)) }

func (l *Lock) validate() error {
	for _, addr := range l.Addresses() {
		if !address.IsValid(addr) {
			return fmt.Errorf("%q is not a server's address", addr)
		}
		if err := l.Servers[addr].validate(); err != nil {
			return fmt.Errorf("server %q: %w", addr, err)
		}
	}
	return nil
}

func (s *Server) validate() error {
	switch {
	case s == nil:
		return errors.New("it is empty")
	case s.Options.Handle != "" && !address.IsHandle(s.Options.Handle), s.Options.MaxConcurrency < 0:
		return errors.New("its options are not valid")
	case s.Options.Shared && len(s.Launch.Forward) > 0:
		return errors.New("it is shared and has forward, so one caller could be asked what is meant for another")
	}
	for name, policy := range s.Policies {
		if s.Catalog.Tools[name] == nil {
			return fmt.Errorf("tool %q has a policy but no definition", name)
		}
		if slices.Contains(policy.Effects, "") {
			return fmt.Errorf("the policy of tool %q has null for an effect", name)
		}
		if policy.Timeout <= 0 || policy.MaxOutput <= 0 {
			return fmt.Errorf("the policy of tool %q lacks a limit", name)
		}
	}
	return errors.Join(s.Launch.validate(), s.Allowlist.validate(), s.Catalog.validate())
}
