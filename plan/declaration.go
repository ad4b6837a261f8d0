package plan

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/mcpctl/mcpctl/internal/exact"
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
		entry := tree(state.Server{Launch: s.after.Launch.Masked(nil), Pins: s.after.Pins, Options: s.after.Options, Rules: s.after.Rules})
		c.Details = []Detail{serverAdded.detail("", nil, entry)}
		return []Change{c}
	case deleted:
		c := Change{Server: s.address, Kind: state.KindServer, Action: Delete, Blocking: len(s.before.Policies) > 0}
		c.Details = []Detail{serverRemoved.detail("", tree(state.Server{Launch: s.before.Launch.Masked(nil)}), nil)}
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
	before, after := tree(s.before.Launch.Masked(nil)), tree(s.after.Launch.Masked(nil))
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
	differences("", tree(s.before.Rules), tree(s.after.Rules), func(path string, before, after *exact.Node) {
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
			if tightens(before, after) {
				rule = policyTightened
			}
			differences(path, tree(before), tree(after), func(path string, before, after *exact.Node) {
				details = append(details, rule.detail(path, before, after))
			})
		}
	}
	return details
}

// tightens reports whether a call that one policy permits may be refused by the next.
func tightens(before, after state.Policy) bool {
	for parameter, values := range after.Arguments {
		permitted, limited := before.Arguments[parameter]
		if !limited || slices.ContainsFunc(permitted, func(v json.RawMessage) bool { return !state.Among(v, values) }) {
			return true
		}
	}
	return after.Timeout < before.Timeout || after.MaxOutput < before.MaxOutput || before.SkipValidation && !after.SkipValidation ||
		slices.ContainsFunc(after.Effects, func(e state.Effect) bool { return !slices.Contains(before.Effects, e) })
}

// newlyAllowed repeats what was found in a tool when it was locked, now that it can be called.
func (s *serverDiff) newlyAllowed(now *inspector) (findings []Finding) {
	for _, tool := range slices.Sorted(maps.Keys(s.after.Policies)) {
		_, was := s.before.Policies[tool]
		definition := s.after.Catalog.Tools[tool]
		if !was && state.Equal(state.KindTool, s.before.Catalog.Tools[tool], definition) {
			findings = append(findings, now.item(s.address, state.KindTool, tool, parse(definition), schemaMembers()...)...)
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
