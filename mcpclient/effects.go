package mcpclient

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcpctl/mcpctl/internal/model/address"
	"github.com/mcpctl/mcpctl/state"
)

// available applies what the lock alone does not decide: the date, and which effects this run may have.
func (a *approval) available() error { return a.availableUnder(a.server.gate.opts) }

func (a *approval) availableUnder(opts *Options) error {
	if a.hasExpired() {
		return failure(StatusRefused, "the approval of %s expired at the end of %s (UTC)", a.address, a.Policy.Expires).
			advise(`Nothing was sent. To renew it, set a later expires in its allow block and run "mcpctl apply".`).
			as(errVetoed)
	}
	effects := a.Policy.Effects
	if i := slices.IndexFunc(effects, state.Effect.Forbidden); i >= 0 {
		return failure(StatusRefused, "%s has the effect %q, which is never available", a.address, effects[i])
	}
	if a.Policy.Mutates() && !opts.mayMutate(a.Server, a.Name) {
		return a.mutationRefused().as(ErrMutation)
	}
	if a.isRuledOut(opts) {
		return failure(StatusRefused, "%s has the effect %q, and this run is offline", a.address, state.NetworkRead).
			as(ErrOffline)
	}
	return a.server.reachableUnder(opts)
}

// isRuledOut reports whether the tool needs the network, and opts are offline.
func (a *approval) isRuledOut(opts *Options) bool {
	return opts.Offline && slices.Contains(a.Policy.Effects, state.NetworkRead)
}

func (a *approval) mutationRefused() *Error {
	const (
		assumed = "%s is taken for a mutation: it has no declared effects, and does not say that it is read-only"
		declare = `If it changes nothing, write effects = [] in its allow block and run "mcpctl apply".`
	)
	switch {
	case a.Policy.Undecided:
		return failure(StatusDrift, assumed, a.address).advise("An earlier mcpctl locked it as harmless. " + declare)
	case !a.server.allowlist.DeclaresEffects(a.Name):
		return failure(StatusRefused, assumed, a.address).advise(declare)
	}
	effect := a.Policy.Effects[slices.IndexFunc(a.Policy.Effects, state.Effect.Mutates)]
	return failure(StatusRefused, "%s has the effect %q, and this run may not change anything with it", a.address, effect)
}

func (o *Options) mayMutate(server, tool string) bool {
	return o.AllowMutation ||
		slices.ContainsFunc(o.AllowMutationOf, func(pattern string) bool { return address.Covers(pattern, server, tool) })
}

// warnOfIdlePatterns tells of each entry of AllowMutationOf that is without effect, as a misspelt one would be.
func (g *gate) warnOfIdlePatterns() {
	for _, pattern := range g.opts.AllowMutationOf {
		if !g.allowsAny(pattern) {
			server, _, _ := strings.Cut(pattern, "/")
			g.opts.Warn(server, fmt.Sprintf("mutation is allowed for %q, which matches no approved tool", pattern))
		}
	}
}

func (g *gate) allowsAny(pattern string) bool {
	for addr, s := range g.lock.Servers {
		for tool := range s.Policies {
			if address.Covers(pattern, addr, tool) {
				return true
			}
		}
	}
	return false
}

func (a *approval) hasExpired() bool {
	return a.Policy.Expires != "" && a.Policy.Expires.IsPast(time.Now())
}
