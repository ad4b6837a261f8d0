package mcpclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/text/words"
	"github.com/mcpctl/mcpctl/state"
)

// A Tool is an approved tool, in the lock's wording.
type Tool struct {
	Server, Name string
	Definition   state.Definition
	Policy       state.Policy
}

// Tool returns an approved tool from the lock, whether or not its effects are available.
func (c *Client) Tool(server, tool string) (Tool, error) {
	a, err := c.gate.Load().approve(server, tool)
	if err != nil {
		return Tool{}, err
	}
	return a.Tool, nil
}

// List connects to a server and returns, sorted, its allowed tools that still match the lock, less those that
// Offline rules out. If some do not match, it returns the others together with an error of [StatusDrift].
// If [Options.Vet] refuses some, the error is of [StatusRefused].
func (c *Client) List(ctx context.Context, server string) ([]Tool, error) {
	s, err := c.gate.Load().server(server)
	if err != nil {
		return nil, err
	}
	narrowed := c.narrowed(ctx)
	if err := cmp.Or(s.unapproved, s.reachable(), s.reachableUnder(narrowed)); err != nil {
		return nil, err
	}
	lease, live, err := c.checked(ctx, s, EveryCall)
	if isReloaded(err) {
		return c.List(ctx, server)
	} else if err != nil {
		return nil, err
	}
	lease.Release()

	tools, refused, drift := s.matching(live, narrowed)
	if refused != nil {
		return tools, failure(StatusRefused, "%s", strings.Join(slices.Concat(refused, drift), "\n"))
	}
	if drift != nil {
		const advice = `Run "mcpctl plan" to review the change.`
		return tools, failure(StatusDrift, "%s", strings.Join(drift, "\n")).advise(advice)
	}
	return tools, nil
}

// matching returns the tools that a listing has as they are approved,
// and a sentence on each that the application refuses or that has drifted.
func (s *server) matching(live *listing, narrowed *Options) (tools []Tool, refused, drift []string) {
	tools = []Tool{}
	for _, name := range slices.Sorted(maps.Keys(s.locked.Catalog.Tools)) {
		a, err := s.approve(name)
		if err == nil {
			err = a.match(live)
		}
		if e, ok := errors.AsType[*Error](err); ok && e.Status == StatusDrift {
			drift = append(drift, e.Reason)
		} else if errors.Is(err, errVetoed) {
			refused = append(refused, err.Error())
		} else if err == nil && !a.isRuledOut(s.gate.opts) && !a.isRuledOut(narrowed) && !a.hasExpired() {
			tools = append(tools, a.Tool)
		}
	}

	unlocked := 0
	for name, tool := range live.catalog.Tools {
		if s.locked.Catalog.Tools[name] != nil {
			continue
		}
		if _, allowed := s.allowlist.Policy(name, tool); allowed {
			unlocked++
		}
	}
	if unlocked > 0 {
		drift = append(drift, fmt.Sprintf("%s advertises %s that its rules allow but the lock does not have",
			s.address, words.Count(unlocked, "tool")))
	}
	return tools, refused, drift
}
