package trust

import (
	"cmp"
	"maps"
	"slices"

	"github.com/mcpctl/mcpctl/internal/model/confinement"
	"github.com/mcpctl/mcpctl/internal/model/definition"
	"github.com/mcpctl/mcpctl/internal/model/policy"
	"github.com/mcpctl/mcpctl/state"
)

// Narrow returns what of a lock is provably within a trusted one, and names what it withholds.
// A tool is kept only if its server, its definition and its policy all are.
func Narrow(trusted, lock *state.Lock) (narrowed *state.Lock, withheld []string) {
	narrowed = &state.Lock{Servers: make(map[string]*state.Server)}
	for _, address := range lock.Addresses() {
		before, after := trusted.Servers[address], lock.Servers[address]
		switch {
		case before == nil:
			withheld = append(withheld, "server "+address)
		case !runsWithin(after, before):
			// It stays as it was trusted, with nothing allowed, so that the gate can say what is wrong.
			disabled := *before
			disabled.Policies = nil
			disabled.Allowlist.Prompts = nil
			disabled.Allowlist.Resources = nil
			narrowed.Servers[address] = &disabled
			withheld = append(withheld, "server "+address)
		default:
			var parts []string
			narrowed.Servers[address], parts = narrowServer(address, before, after)
			withheld = append(withheld, parts...)
		}
	}
	return narrowed, withheld
}

// runsWithin reports whether a server runs the trusted code, and can do no more with it.
func runsWithin(s, trusted *state.Server) bool {
	// A sandbox's write is read-only for a server with no tool that mutates, so gaining such a tool widens it.
	gainsWrite := s.Launch.Stdio != nil && s.Launch.Stdio.Sandbox != nil && len(s.Launch.Stdio.Sandbox.Write) > 0 &&
		hasMutation(s, trusted) && !hasMutation(trusted, trusted)
	launch := trusted.Launch
	launch.Forward = commonInputs(launch.Forward, s.Launch.Forward) // it may ask for less
	return s.Pins.Equal(trusted.Pins) && confinement.Within(s.Launch, launch) && !gainsWrite
}

func commonInputs(a, b []state.Input) []state.Input {
	return slices.DeleteFunc(slices.Clone(a), func(input state.Input) bool { return !slices.Contains(b, input) })
}

// hasMutation reports whether s has a tool that mutates among those that trusted allows.
func hasMutation(s, trusted *state.Server) bool {
	for name := range trusted.Policies {
		if s.Policies[name].Mutates() {
			return true
		}
	}
	return false
}

func narrowServer(address string, trusted, s *state.Server) (narrowed *state.Server, withheld []string) {
	next := *s
	next.Policies = make(map[string]state.Policy)
	for _, name := range slices.Sorted(maps.Keys(s.Policies)) {
		bound, wasAllowed := trusted.Policies[name]
		same := definition.Equal(state.KindTool, trusted.Catalog.Tools[name], s.Catalog.Tools[name])
		if wanted := s.Policies[name]; wasAllowed && same && policy.Within(wanted, bound, s.Catalog.Tools[name]) {
			wanted.Reason = bound.Reason // with another, the tool could pass a check that it failed
			next.Policies[name] = wanted
		} else {
			withheld = append(withheld, "tool "+address+"/"+name)
		}
	}
	withheld = append(withheld, narrowContent(address, trusted, &next)...)

	now := s.Catalog.Instructions
	if now != nil && !definition.Equal(state.KindInstructions, trusted.Catalog.Instructions, now) {
		next.Catalog.Instructions = trusted.Catalog.Instructions
		withheld = append(withheld, "the instructions of "+address)
	}
	next.Allowlist.Allow = trusted.Allowlist.Allow // checks read these too
	next.Allowlist.Ignore = definition.CommonIgnores(s.Allowlist.Ignore, trusted.Allowlist.Ignore)
	if len(next.Allowlist.Ignore) < len(s.Allowlist.Ignore) {
		withheld = append(withheld, "an ignore block of "+address)
	}
	// Another handle could pass a tool off as one that an agent has been told to trust.
	next.Options = trusted.Options
	next.Options.Shared = trusted.Options.Shared && s.Options.Shared
	if s.Options != next.Options {
		withheld = append(withheld, "the options of "+address)
	}
	return &next, withheld
}

// withRevocations returns a trusted lock less what another has dropped or tightened.
func withRevocations(trusted, lock *state.Lock) *state.Lock {
	next := &state.Lock{Servers: make(map[string]*state.Server)}
	for address, s := range trusted.Servers {
		now := lock.Servers[address]
		if now == nil {
			continue
		}
		kept := *s
		kept.Options.Shared = s.Options.Shared && now.Options.Shared
		kept.Launch.Forward = commonInputs(s.Launch.Forward, now.Launch.Forward)
		kept.Allowlist.Prompts = policy.Common(s.Allowlist.Prompts, now.Allowlist.Prompts)
		kept.Allowlist.Resources = policy.Common(s.Allowlist.Resources, now.Allowlist.Resources)
		kept.Policies = make(map[string]state.Policy)
		for name, bound := range s.Policies {
			if p, allowed := now.Policies[name]; allowed && policy.Within(p, bound, s.Catalog.Tools[name]) {
				p.Reason = bound.Reason
				kept.Policies[name] = p
			} else if allowed {
				kept.Policies[name] = bound
			}
		}
		next.Servers[address] = &kept
	}
	return next
}

// WithholdUndecided returns a lock less the undecided tools whose effects the configuration has since declared.
// The gate would take that for the decision, and an agent can edit the configuration. config may be nil.
func WithholdUndecided(lock *state.Lock, config *state.Config) (narrowed *state.Lock, withheld []string) {
	narrowed = &state.Lock{Servers: maps.Clone(lock.Servers)}
	for address, declared := range cmp.Or(config, new(state.Config)).Servers {
		s := lock.Servers[address]
		if s == nil {
			continue
		}
		allowlist := policy.New(declared.Allowlist)
		next := *s
		next.Policies = maps.Clone(s.Policies)
		for name, locked := range s.Policies {
			if locked.Undecided && allowlist.DeclaresEffects(name) {
				delete(next.Policies, name)
				withheld = append(withheld, "tool "+address+"/"+name)
			}
		}
		narrowed.Servers[address] = &next
	}
	slices.Sort(withheld)
	return narrowed, withheld
}
