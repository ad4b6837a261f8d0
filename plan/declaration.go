package plan

import (
	"maps"
	"slices"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/definition"
	"github.com/mcpctl/mcpctl/internal/model/mask"
	"github.com/mcpctl/mcpctl/state"
)

// A serverDiff compares two entries for one address. One that is absent is empty.
type serverDiff struct {
	address       string
	before, after *state.Server
}

// declaration returns the changes to the launch, the pins and the rules.
func (s *serverDiff) declaration(created, deleted bool, items []item) []Change {
	switch {
	case created:
		c := Change{Server: s.address, Kind: state.KindServer, Action: Create, Blocking: len(s.after.Policies) > 0}
		entry := tree(state.Server{Launch: mask.Launch(s.after.Launch), Pins: s.after.Pins, Options: s.after.Options, Allowlist: s.after.Allowlist})
		c.Details = []Detail{serverAdded.detail("", nil, entry)}
		return []Change{c}
	case deleted:
		c := Change{Server: s.address, Kind: state.KindServer, Action: Delete, Blocking: len(s.before.Policies) > 0}
		c.Details = []Detail{serverRemoved.detail("", tree(state.Server{Launch: mask.Launch(s.before.Launch)}), nil)}
		return []Change{c}
	}
	policies := s.policies(items)
	changes := []Change{
		{Kind: state.KindLaunch, Details: s.launch(), Blocking: true},
		{Kind: state.KindPins, Details: s.pins(), Blocking: true},
		{Kind: state.KindRules, Details: append(s.rules(), policies...), Blocking: len(policies) > 0},
	}
	for i := range changes {
		changes[i].Server, changes[i].Action = s.address, Update
	}
	return slices.DeleteFunc(changes, func(c Change) bool { return len(c.Details) == 0 })
}

// launch compares the real values, and shows the masked ones.
func (s *serverDiff) launch() (details []Detail) {
	before, after := tree(mask.Launch(s.before.Launch)), tree(mask.Launch(s.after.Launch))
	differences("", tree(s.before.Launch), tree(s.after.Launch), func(path string, _, _ *exact.Node) {
		details = append(details, launchChanged.detail(path, before.At(path), after.At(path)))
	})
	return details
}

func (s *serverDiff) pins() (details []Detail) {
	replaced := replacement(s.address, s.before.Pins.Package, s.after.Pins.Package) != nil
	differences("", tree(s.before.Pins), tree(s.after.Pins), func(path string, before, after *exact.Node) {
		rule := pinChanged
		if replaced && path == "/package/integrity" {
			rule = integrityChanged
		}
		details = append(details, rule.detail(path, before, after))
	})
	return details
}

func (s *serverDiff) rules() (details []Detail) {
	differences("", tree(s.before.Allowlist), tree(s.after.Allowlist), func(path string, before, after *exact.Node) {
		details = append(details, rulesChanged.detail(path, before, after))
	})
	differences("", tree(s.before.Options), tree(s.after.Options), func(path string, before, after *exact.Node) {
		d := optionChanged.detail(path, before, after)
		d.Breaking = path == "/handle" // the gateway's tools are renamed
		details = append(details, d)
	})
	return details
}

// policies leaves out the tools that come or go, whose own changes tell of their policies.
func (s *serverDiff) policies(items []item) (details []Detail) {
	told := make(map[string]bool)
	for _, it := range items {
		if it.kind == state.KindTool && (it.before == nil || it.after == nil || it.formerName != it.name) {
			told[it.name], told[it.formerName] = true, true
		}
	}
	for _, tool := range union(s.before.Policies, s.after.Policies) {
		before, was := s.before.Policies[tool]
		after, is := s.after.Policies[tool]
		switch path := exact.Join("/policies", tool); {
		case told[tool] || was && is && before.Equal(after):
		case !was:
			details = append(details, policyGranted.detail(path, nil, tree(after)))
		case !is:
			details = append(details, policyRevoked.detail(path, tree(before), nil))
		default:
			rule := policyLoosened
			if !before.Within(after) {
				rule = policyTightened
			}
			differences(path, tree(before), tree(after), func(path string, before, after *exact.Node) {
				details = append(details, rule.detail(path, before, after))
			})
		}
	}
	return details
}

// newlyAllowed repeats what was found in a tool when it was locked, now that it can be called.
func (s *serverDiff) newlyAllowed(now *inspector) (findings []Finding) {
	for _, tool := range slices.Sorted(maps.Keys(s.after.Policies)) {
		_, was := s.before.Policies[tool]
		locked := s.after.Catalog.Tools[tool]
		if !was && definition.Equal(state.KindTool, s.before.Catalog.Tools[tool], locked) {
			findings = append(findings, now.item(s.address, state.KindTool, tool, parse(locked), schemaMembers()...)...)
		}
	}
	return findings
}

func replacement(server string, before, after state.Package) []Finding {
	if before.IsZero() || before.Name != after.Name || before.Version != after.Version || before.Integrity == after.Integrity {
		return nil
	}
	return []Finding{packageReplaced.about(server, state.KindPins, "",
		"The registry now has other content for %s@%s. A published version should never change.", after.Name, after.Version)}
}
