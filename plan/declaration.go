package plan

import (
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/confinement"
	"github.com/mcpctl/mcpctl/internal/model/mask"
	"github.com/mcpctl/mcpctl/state"
)

// declaration returns the changes to the launch, the pins and the rules.
func (s *serverDiff) declaration(items []item) []Change {
	switch {
	case s.isCreated:
		c := Change{Server: s.address, Kind: state.KindServer, Action: Create, Blocking: allowsAny(s.after)}
		entry := state.Server{
			Launch: mask.Launch(s.after.Launch), Pins: s.after.Pins.WithoutTree(),
			Options: s.after.Options, Allowlist: s.after.Allowlist,
		}
		d := serverAdded.detail("", nil, tree(entry))
		if sandbox := confinement.Of(s.after.Launch); sandbox != nil {
			d.Message = sentence("Its sandbox lets it", confinement.SandboxGains(new(state.Sandbox), sandbox))
		}
		d.Message = strings.TrimSpace(d.Message + " " + sentence("It can", forwarding(state.Launch{}, s.after.Launch)))
		c.Details = append([]Detail{d}, treeDetails(state.Package{}, s.after.Pins.Package)...)
		return []Change{c}
	case s.isDeleted:
		c := Change{Server: s.address, Kind: state.KindServer, Action: Delete, Blocking: allowsAny(s.before)}
		c.Details = []Detail{serverRemoved.detail("", tree(state.Server{Launch: mask.Launch(s.before.Launch)}), nil)}
		return []Change{c}
	}
	policies := s.policies(items)
	blocking := slices.ContainsFunc(policies, blocks) || s.changesContent()
	changes := []Change{
		{Kind: state.KindLaunch, Details: s.launch(), Blocking: true},
		{Kind: state.KindPins, Details: s.pins(), Blocking: !s.completesPin()},
		{Kind: state.KindRules, Details: append(s.rules(), policies...), Blocking: blocking},
	}
	for i := range changes {
		changes[i].Server = s.address
		changes[i].Action = Update
	}
	return slices.DeleteFunc(changes, func(c Change) bool { return len(c.Details) == 0 })
}

func allowsAny(s *state.Server) bool {
	return len(s.Policies)+len(s.Allowlist.Prompts)+len(s.Allowlist.Resources) > 0
}

// launch compares the real values, and shows the masked ones.
func (s *serverDiff) launch() (details []Detail) {
	was, is := confinement.Without(s.before.Launch), confinement.Without(s.after.Launch)
	before, after := tree(mask.Launch(was)), tree(mask.Launch(is))
	differences("", tree(was), tree(is), func(path string, _, _ *exact.Node) {
		d := launchChanged.detail(path, before.At(path), after.At(path))
		if strings.HasPrefix(path, "/forward") {
			d.Message = sentence("It can now", forwarding(was, is))
		}
		details = append(details, d)
	})
	return append(details, s.confinement()...)
}

// confinement says what a server gains by a change to its sandbox, or to the hosts of its credentials.
func (s *serverDiff) confinement() (details []Detail) {
	was, is := s.before.Launch, s.after.Launch
	before, after := tree(was), tree(is)
	add := func(path string, rule Rule, gains []string) {
		if exact.Equal(before.At(path), after.At(path)) {
			return
		}
		if gains != nil {
			rule = sandboxWidened
		}
		d := rule.detail(path, before.At(path), after.At(path))
		d.Message = sentence("It can now", gains)
		details = append(details, d)
	}
	add("/stdio/sandbox", sandboxNarrowed, confinement.SandboxGains(confinement.Of(was), confinement.Of(is)))
	add("/credential_hosts", launchChanged, confinement.CredentialGains(was, is))
	return details
}

// sentence returns "" if there is nothing to follow start.
func sentence(start string, gains []string) string {
	if len(gains) == 0 {
		return ""
	}
	last := len(gains) - 1
	if last == 0 {
		return start + " " + gains[0] + "."
	}
	return start + " " + strings.Join(gains[:last], ", ") + " and " + gains[last] + "."
}

func (s *serverDiff) rules() (details []Detail) {
	was, is := tree(s.before.Allowlist), tree(s.after.Allowlist)
	differences("", was, is, func(path string, before, after *exact.Node) {
		details = append(details, rulesChanged.detail(path, before, after))
	})
	differences("", tree(s.before.Options), tree(s.after.Options), func(path string, before, after *exact.Node) {
		d := optionChanged.detail(path, before, after)
		d.Breaking = path == "/handle" // the gateway's tools are renamed
		details = append(details, d)
	})
	return details
}

// changesContent reports whether allow_prompt or allow_resource differ.
func (s *serverDiff) changesContent() bool {
	was, is := s.before.Allowlist, s.after.Allowlist
	return !slices.Equal(was.Prompts, is.Prompts) || !slices.Equal(was.Resources, is.Resources)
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
