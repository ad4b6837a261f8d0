package connect

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/clients/clientfile"
	"github.com/mcpctl/mcpctl/internal/clients/importer"
	"github.com/mcpctl/mcpctl/internal/clients/scan"
	"github.com/mcpctl/mcpctl/internal/model/template"
	"github.com/mcpctl/mcpctl/internal/secret"
	"github.com/mcpctl/mcpctl/state"
)

// noteStaying says of each entry that is left around the gate why it is.
func (s *site) noteStaying() {
	for _, v := range s.staying {
		switch {
		case v.Status == scan.Unmanaged:
			s.note("%q stays, because %s.", v.Name, cmp.Or(v.Reason, "it is not declared"))
		case v.Status == scan.Direct, v.IsOurs:
			for _, obstacle := range s.obstacles(v) {
				s.note("%q stays, because %s.", v.Name, obstacle)
			}
		}
	}
}

// noteMoved is for the secrets of an entry that leaves. Their new home may be no more than this shell.
func (s *site) noteMoved(v scan.Verdict) {
	for _, env := range slices.Sorted(maps.Keys(v.Sources)) {
		if v.Sources[env].Secret != "" && v.Literals != nil && s.Env.Get(env) != "" {
			s.note("The secret of %q leaves the file. Keep %s set wherever the gateway starts.", v.Name, env)
		}
	}
}

// obstacles says what would be lost with an entry, and what to do about it.
func (s *site) obstacles(v scan.Verdict) (all []string) {
	launch := new(state.Launch)
	if v.Status == scan.Direct {
		launch = &s.Config.Servers[v.Declared].Launch
	}
	for _, literal := range v.Literals {
		if problem := s.homeless(literal, v, launch); problem != "" {
			all = append(all, "the secret in "+secret.Mask("", literal.Place)+" has no other home. "+problem)
		}
	}
	if all == nil && v.IsOurs && hasOwnValues(v) {
		all = append(all, "it gives values of its own to a gateway. Remove it once you have no more use for them")
	}
	if all == nil && v.Extras != nil {
		all = append(all, fmt.Sprintf("server %s is not declared with its %s. Declare that, or take it out of the entry",
			v.Declared, secret.Mask("", strings.Join(v.Extras, " and "))))
	}
	return all
}

// hasOwnValues reports whether an entry's env has a literal. In a gateway's, any may be a credential.
func hasOwnValues(v scan.Verdict) bool {
	for _, value := range importer.VerbatimLaunchOf(v.Entry).Env {
		if text, _ := value.Literal(); text != "" {
			return true
		}
	}
	return false
}

// homeless says how to give a secret a home outside its entry, or returns "" if it has one.
func (s *site) homeless(literal importer.Secret, v scan.Verdict, launch *state.Launch) string {
	for _, env := range slices.Sorted(maps.Keys(v.Sources)) {
		if v.Sources[env].Secret != literal.Value {
			continue
		}
		values := s.valuesOf(env)
		switch {
		case slices.Contains(values, strings.TrimSpace(literal.Value)):
			return ""
		case values != nil:
			return env + " has another value. Set it to this one, or remove the entry yourself"
		case s.group.Client == clientfile.ClaudeDesktop && !s.isRemote():
			return "Set " + env + " to it, in your shell or in the env of the gateway's entry, and connect again"
		}
		return "Set " + env + " to it, and connect again"
	}
	// It may be a part of a credential, or be written out in the configuration too.
	for _, t := range launch.Templates() {
		if strings.Contains(template.Expand(t, s.Env.Get), literal.Value) {
			return ""
		}
	}
	if len(v.Sources) < len(launch.Credentials()) {
		unused := slices.DeleteFunc(launch.Credentials(), func(env string) bool { return v.Sources[env] != importer.Part{} })
		return "If it belongs in " + strings.Join(unused, " or ") + ", set that and connect again"
	}
	return "Declare a credential for it, set that, and connect again"
}

// valuesOf returns what an environment variable holds here, and in the entry of the gateway.
func (s *site) valuesOf(env string) (values []string) {
	candidates := []string{s.Env.Get(env)}
	if s.existing != nil {
		given, _ := importer.VerbatimLaunchOf(s.existing.Entry).Env[env].Literal()
		candidates = append(candidates, given)
	}
	for _, value := range candidates {
		if trimmed := strings.TrimSpace(value); trimmed != "" {
			values = append(values, trimmed)
		}
	}
	return values
}
