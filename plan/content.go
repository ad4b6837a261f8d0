package plan

import (
	"fmt"
	"maps"
	"slices"

	"github.com/mcpctl/mcpctl/internal/model/definition"
	"github.com/mcpctl/mcpctl/internal/model/policy"
	"github.com/mcpctl/mcpctl/internal/text/glob"
	"github.com/mcpctl/mcpctl/internal/text/prose"
	"github.com/mcpctl/mcpctl/state"
)

// serves reports whether a server's entry lets a model see an item.
func serves(s *state.Server, kind state.Kind, name string) bool {
	if kind == state.KindTool {
		_, allowed := s.Policies[name]
		return allowed
	}
	return policy.Offers(s.Allowlist, kind, name) && (*s.Catalog.List(kind))[name] != nil
}

// changesContent reports whether allow_prompt or allow_resource differ.
func (s *serverDiff) changesContent() bool {
	was, is := s.before.Allowlist, s.after.Allowlist
	return !slices.Equal(was.Prompts, is.Prompts) || !slices.Equal(was.Resources, is.Resources)
}

// newlyServed calls found for each item that is unchanged, and that a model can now see.
func (s *serverDiff) newlyServed(found func(kind state.Kind, name string, locked state.Definition)) {
	for _, kind := range state.ListKinds() {
		before, after := *s.before.Catalog.List(kind), *s.after.Catalog.List(kind)
		var names []string
		for name := range after {
			if serves(s.after, kind, name) && !serves(s.before, kind, name) {
				names = append(names, name)
			}
		}
		slices.Sort(names)
		for _, name := range names {
			if definition.Equal(kind, before[name], after[name]) {
				found(kind, name, after[name])
			}
		}
	}
}

// reach highlights the ways, besides its tools, in which a server and its callers now get at each other.
func (s *serverDiff) reach() []Highlight {
	h := newHighlighter(s.address, state.KindRules, "", true)
	gains := func(member string, before, after []string) {
		for _, pattern := range after {
			if !policy.Covers(before, pattern) {
				h.add(Grant, "/"+member, fmt.Sprintf("now serves the %s %q", member, prose.Clip(pattern, longestName)))
			}
		}
	}
	gains("prompts", s.before.Allowlist.Prompts, s.after.Allowlist.Prompts)
	gains("resources", s.before.Allowlist.Resources, s.after.Allowlist.Resources)
	if s.after.Options.Shared && !s.before.Options.Shared {
		h.add(Access, "/shared", "now lets all callers of a gateway see each other's state")
	}
	return h.all
}

// forwarding says what a server can newly ask of its callers.
func forwarding(before, after state.Launch) (gains []string) {
	words := map[state.Input]string{
		state.Elicitation: "put questions to the user",
		state.Sampling:    "use the caller's model",
		state.Roots:       "ask for the caller's folders",
	}
	for _, input := range after.Forward {
		if !slices.Contains(before.Forward, input) {
			gains = append(gains, words[input])
		}
	}
	return gains
}

// unmatchedPrompts finds the allow_prompt blocks that allow nothing.
// Those of allow_resource cannot be judged: a server need not list what it lets be read.
func (a *allowlist) unmatchedPrompts() (findings []Finding) {
	prompts := slices.Sorted(maps.Keys(a.server.Catalog.Prompts))
	for _, label := range a.server.Allowlist.Prompts {
		matches := func(name string) bool { return glob.Match(label, name) }
		if a.isObserved() && !slices.ContainsFunc(prompts, matches) {
			f := unmatchedRule.about(a.address, state.KindRules, "", "allow_prompt %q matches no prompt.%s",
				label, a.hint(label, a.server.Catalog.Prompts))
			f.evidence = "allow_prompt " + label
			findings = append(findings, f)
		}
	}
	return findings
}
