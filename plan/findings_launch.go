package plan

import (
	"github.com/mcpctl/mcpctl/internal/launcher"
	"github.com/mcpctl/mcpctl/internal/model/mask"
	"github.com/mcpctl/mcpctl/internal/secret"
	"github.com/mcpctl/mcpctl/state"
)

func inspectLaunch(address string, launch state.Launch) (findings []Finding) {
	report := collect(&findings, address, state.KindLaunch, "")
	for _, literal := range mask.Literals(launch) {
		report(secretInLaunch, literal.Text,
			"%s looks like a secret, and would be written to the lock. Move it to a credential.", literal.Place)
	}
	launch = mask.Launch(launch)
	if launch.Stdio == nil {
		return findings
	}
	for _, name := range launch.Stdio.InheritEnv {
		if secret.LooksNamed(name) {
			report(secretInherited, "", "inherit_env passes on %s, and would not redact it. Declare a credential and put that in env.", name)
		}
	}
	review := launcher.Inspect(launch.Stdio)
	for _, remark := range []struct {
		rule Rule
		text string
	}{{floatingVersion, review.Floating}, {npxNotPinned, review.NotUnderstood}, {dockerFlags, review.DockerFlags}} {
		if remark.text != "" {
			report(remark.rule, "", "%s", remark.text)
		}
	}
	return findings
}
