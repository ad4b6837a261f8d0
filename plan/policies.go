package plan

import (
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/policy"
	"github.com/mcpctl/mcpctl/state"
)

// policies leaves out the tools that come or go, whose own changes tell of their policies.
func (s *serverDiff) policies(items []item) (details []Detail) {
	told := make(map[string]bool)
	for _, it := range items {
		if it.kind == state.KindTool && (it.before == nil || it.after == nil || it.formerName != it.name) {
			told[it.name] = true
			told[it.formerName] = true
		}
	}
	for _, tool := range union(s.before.Policies, s.after.Policies) {
		before, was := s.before.Policies[tool]
		after, is := s.after.Policies[tool]
		path := exact.Join("/policies", tool)
		switch {
		case told[tool] || was && is && before.Equal(after):
		case !was:
			d := policyGranted.detail(path, nil, tree(after))
			d.Definition = s.after.Catalog.Tools[tool]
			details = append(details, d)
		case !is:
			details = append(details, policyRevoked.detail(path, tree(before), nil))
		default:
			details = append(details, policyChange{path, before, s.after.Catalog.Tools[tool]}.details(after)...)
		}
	}
	return details
}

// A policyChange starts from the policy of one tool.
type policyChange struct {
	path   string
	before state.Policy
	tool   state.Definition
}

// details judges each limit by itself, so that one that is looser cannot hide behind another that is tighter.
func (c policyChange) details(after state.Policy) (details []Detail) {
	rest := after
	rest.Arguments = c.before.Arguments
	rest.Reason = c.before.Reason
	differences(c.path, tree(c.before), tree(rest), func(path string, was, is *exact.Node) {
		details = append(details, c.judge(rest, path, was, is))
	})

	was, is := tree(c.before), tree(after)
	for _, key := range union(c.before.Arguments, after.Arguments) {
		one := c.before
		one.Arguments = withKeys(c.before.Arguments, after.Arguments, []string{key})
		if place := exact.Join("/arguments", key); !one.Equal(c.before) {
			details = append(details, c.judge(one, c.path+place, was.At(place), is.At(place)))
		}
	}
	if c.before.Reason != after.Reason {
		details = append(details, reasonChanged.detail(c.path+"/reason", was.Get("reason"), is.Get("reason")))
	}
	return details
}

// judge calls a policy looser unless it is certain to be tighter. It may be both, and then it breaks calls too.
func (c policyChange) judge(after state.Policy, path string, was, is *exact.Node) Detail {
	if policy.Within(after, c.before, c.tool) {
		return policyTightened.detail(path, was, is)
	}
	d := policyLoosened.detail(path, was, is)
	d.Breaking = !policy.Within(c.before, after, c.tool)
	return d
}

// blocks reports whether the gate refuses a tool until a detail of its policy is applied.
func blocks(d Detail) bool { return d.Rule != reasonChanged.ID }
