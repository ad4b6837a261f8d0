// Package inventory answers an auditor from a lock: what may be called, what runs it, and since which commit.
package inventory

import (
	"maps"
	"slices"
	"time"

	"github.com/mcpctl/mcpctl/internal/model/profile"
	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

// An Inventory holds no secret. Its strings hold server text as it is: escape them on the way out.
type Inventory struct {
	FormatVersion int       `json:"format_version"`
	Servers       []*Server `json:"servers"`
	// Tools has those that are allowed, by server and then by name.
	Tools []*Tool `json:"tools"`
	// Findings has all that hold of the lock, also those that were accepted long ago.
	Findings []plan.Finding `json:"findings"`

	lock *state.Lock
}

// A Server is one locked server.
type Server struct {
	Name           string `json:"name"`
	profile.Server `json:",embed"`
	// PinnedFiles are the paths whose digests are locked.
	PinnedFiles []string `json:"pinned_files,omitempty"`
	// NotAllowed names the tools that it advertises, and that cannot be called.
	NotAllowed []string `json:"not_allowed"`
	// Prompts, Resources and Forward are what it may serve, and ask for, besides tools.
	Prompts   []string `json:"prompts,omitempty"`
	Resources []string `json:"resources,omitempty"`
	Forward   []string `json:"forward,omitempty"`
	// Approved is the commit since which its launch and pins have been as they are, or nil.
	Approved *Commit `json:"approved"`
}

// A Tool is one allowed tool.
type Tool struct {
	Server       string `json:"server"`
	Name         string `json:"name"`
	state.Policy `json:",embed"`
	// Effects is never left out, unlike that of the policy.
	Effects []state.Effect `json:"effects"`
	Expired bool           `json:"expired"`
	// Approved is the commit since which its definition and policy have been as they are, or nil.
	Approved *Commit `json:"approved"`
}

// Of returns the inventory of a lock, without commits.
func Of(lock *state.Lock, now time.Time) *Inventory {
	first := plan.Diff(new(state.Lock), lock)
	inv := &Inventory{
		FormatVersion: 1, lock: lock,
		Findings: slices.Concat(first.Findings, first.Standing, plan.Expiring(lock, now)),
	}
	for _, address := range lock.Addresses() {
		locked := lock.Servers[address]
		server := &Server{
			Name: address, Server: profile.Of(locked), PinnedFiles: slices.Sorted(maps.Keys(locked.Pins.Files)),
			Prompts: locked.Allowlist.Prompts, Resources: locked.Allowlist.Resources,
		}
		for _, kind := range locked.Launch.Forward {
			server.Forward = append(server.Forward, string(kind))
		}
		for _, name := range slices.Sorted(maps.Keys(locked.Catalog.Tools)) {
			policy, allowed := locked.Policies[name]
			if !allowed {
				server.NotAllowed = append(server.NotAllowed, name)
				continue
			}
			tool := &Tool{Server: address, Name: name, Policy: policy, Effects: policy.Effects}
			tool.Expired = policy.Expires.IsPast(now)
			if policy.Undecided {
				tool.Effects = []state.Effect{state.Mutation}
			}
			inv.Tools = append(inv.Tools, tool)
		}
		inv.Servers = append(inv.Servers, server)
	}
	return inv
}
