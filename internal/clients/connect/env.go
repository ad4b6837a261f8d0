package connect

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/hclconfig"
	"github.com/mcpctl/mcpctl/internal/clients/clientfile"
	"github.com/mcpctl/mcpctl/internal/clients/importer"
	"github.com/mcpctl/mcpctl/internal/environ"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/gitsource"
	"github.com/mcpctl/mcpctl/internal/model/template"
	"github.com/mcpctl/mcpctl/internal/secret"
	"github.com/mcpctl/mcpctl/state"
)

// withEnv has the client pass on each environment variable that the gateway needs, and that the entry does not name.
func (s *site) withEnv(entry *exact.Node) *exact.Node {
	client, member := s.group.Client, "env"
	if client == clientfile.OpenCode || client == clientfile.ACORN {
		member = "environment"
	}
	isNamed := func(name string) bool {
		return entry.Get(member).Get(name) != nil || slices.Contains(listedEnv(entry), name)
	}
	missing := slices.DeleteFunc(s.needed(), isNamed)
	s.noteOtherSources()
	switch {
	case len(missing) == 0, client == clientfile.Zed: // it passes on all that it has
		return entry
	case client == clientfile.ClaudeDesktop:
		if s.existing == nil || s.leaving != nil {
			s.note("%s passes on none of your environment, and no secret is ever copied. "+
				"Add %s to the env of the gateway's entry yourself.", client, strings.Join(missing, " and "))
		}
		return entry
	case client == clientfile.Codex:
		listed := slices.Concat(entry.Get("env_vars").Elements(), array(missing).Elements())
		return entry.With("env_vars", exact.Array(listed...))
	}
	members := slices.Clone(entry.Get(member).Members())
	for _, name := range missing {
		members = append(members, exact.String(s.reference(name)).Named(name))
	}
	return entry.With(member, exact.Object(members...))
}

// needed returns, sorted, the environment variables that the entry should name.
func (s *site) needed() (names []string) {
	var inherited []string
	for _, declared := range s.Config.Servers {
		names = append(names, declared.Launch.Credentials()...)
		inherited = append(inherited, cmp.Or(declared.Launch.Stdio, new(state.Stdio)).InheritEnv...)
	}
	// A reference would turn one that is not set into an empty one, so only a client that needs to be told is told.
	switch s.group.Client {
	case clientfile.Codex:
		names = slices.Concat(names, inherited, s.thatAreSet(s.ambient()))
		for _, v := range s.leaving {
			names = append(names, listedEnv(v.Entry.Node)...)
		}
	case clientfile.ACORN:
		names = slices.Concat(names, s.thatAreSet(inherited), s.thatAreSet(s.ambient()))
	case clientfile.Gemini: // it withholds only what it takes for a secret
		names = append(names, s.thatAreSet(inherited)...)
	}
	alwaysPassed := []string{"PATH", "HOME", "USER", "LOGNAME", "SHELL", "TMPDIR"}
	names = slices.DeleteFunc(names, func(name string) bool {
		isPassed := slices.Contains(alwaysPassed, name) && s.group.Client != clientfile.ACORN
		return isPassed || !template.IsEnvName(name) || secret.Find("", name) != nil
	})
	slices.Sort(names)
	return slices.Compact(names)
}

// ambient returns the environment variables that tell launchers and mcpctl itself about this machine.
func (s *site) ambient() []string {
	names := append(environ.Standard(), "MCPCTL_AUDIT_LOG", "MCPCTL_CACHE_DIR", "MCPCTL_POLICY", "MCPCTL_STATE_DIR")
	if gitsource.Is(s.ConfigFlag) {
		names = append(names, "SSH_AUTH_SOCK")
	}
	for _, entry := range s.Env {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, hclconfig.EnvPrefix) {
			names = append(names, name)
		}
	}
	return names
}

func (s *site) thatAreSet(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return s.Env.Get(name) == "" })
}

// listedEnv returns the names in Codex's env_vars.
func listedEnv(entry *exact.Node) (names []string) {
	for _, element := range entry.Get("env_vars").Elements() {
		names = append(names, cmp.Or(element.Get("name"), element).Text())
	}
	return names
}

// reference returns what stands for a credential: what did in an entry that leaves, such as an input, or its own name.
func (s *site) reference(name string) string {
	source := s.sourceOf(name)
	if s.group.Client == clientfile.ACORN {
		return cmp.Or(source.Name, name)
	}
	return cmp.Or(source.Written, s.group.Client.Reference(name))
}

// sourceOf returns the reference that an entry has for a credential, unless that is the credential's own variable.
func (s *site) sourceOf(name string) importer.Part {
	for _, v := range s.leaving {
		source := v.Sources[name]
		isSecret := func(l importer.Secret) bool { return strings.Contains(source.Written+source.Name, l.Value) }
		isOther := source.Name != "" && (source.Name != name || source.Fallback != "")
		if isOther && s.MaySet(name) && !slices.ContainsFunc(v.Literals, isSecret) {
			return source
		}
	}
	return importer.Part{}
}

// noteOtherSources is for what an entry that leaves took from a place that the gateway's entry cannot name.
func (s *site) noteOtherSources() {
	for _, v := range s.leaving {
		if v.Entry.Get("envFile") != nil {
			s.note("The envFile of %q is not passed on. Declare a credential for what the server needs from it.", v.Name)
		}
		for _, name := range slices.Sorted(maps.Keys(v.Sources)) {
			if source := v.Sources[name].Name; s.group.Client == clientfile.Codex && source != "" && source != name {
				s.note("%q took a credential from %s, and the gateway takes it from %s.", v.Name, secret.Mask("", source), name)
			}
		}
	}
}
