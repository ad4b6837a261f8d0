package hclconfig

import (
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/mcpctl/mcpctl/internal/model/confinement"
	"github.com/mcpctl/mcpctl/internal/wire/hosts"
	"github.com/mcpctl/mcpctl/state"
)

func (b *body) sandbox(block *hcl.Block) *state.Sandbox {
	b = b.open(block, b.scope, []string{"read", "write", "hosts", "required"})
	required, set := b.boolean("required")
	return &state.Sandbox{
		Read: b.grants("read"), Write: b.grants("write"), Hosts: b.hosts("hosts"), Optional: set && !required,
	}
}

// grants returns a list of paths, cleaned and sorted, so that respelling or reordering it is no change.
func (b *body) grants(name string) (grants []state.Template) {
	for _, grant := range b.templates(name) {
		if problem := confinement.PathProblem(grant); problem != "" {
			b.errorf(name, "Invalid path", "A path in %s %s.", name, problem)
		}
		grants = append(grants, state.Template(path.Clean(string(grant))))
	}
	slices.Sort(grants)
	return slices.Compact(grants)
}

// hosts returns a list of hosts in their one spelling, sorted.
func (b *body) hosts(name string) (canonical []string) {
	written, _ := b.set(name)
	for _, text := range written {
		pattern, err := hosts.Parse(text)
		if err != nil {
			b.errorf(name, "Invalid host", "%s.", sentence(err))
			continue
		}
		canonical = append(canonical, pattern.String())
	}
	slices.Sort(canonical)
	return slices.Compact(canonical)
}

// bindCredentials copies into a launch what the blocks of its credentials say, and checks that it can keep to that.
func (b *body) bindCredentials(launch *state.Launch, at hcl.Range) {
	for _, env := range launch.Credentials() {
		if b.references.notSensitive[env] {
			launch.NotSensitive = append(launch.NotSensitive, env)
		}
		if bound := b.references.hosts[env]; bound != nil {
			if launch.CredentialHosts == nil {
				launch.CredentialHosts = make(map[string][]string)
			}
			launch.CredentialHosts[env] = bound
		}
	}
	if launch.Stdio != nil {
		for _, env := range launch.Stdio.InheritEnv {
			if b.references.hosts[env] != nil {
				b.errorAt(at, "Credential not confined", "inherit_env would pass on the value of credential %q, "+
					"which only its hosts may get. Put the credential in env instead.", b.references.labels[env].Name)
				return
			}
		}
	}
	if err := confinement.CheckFit(launch); err != nil {
		b.errorAt(at, "Cannot be confined", "%s.", sentence(err))
	}
}
