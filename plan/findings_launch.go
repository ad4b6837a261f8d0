package plan

import (
	"path"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/launch/source"
	"github.com/mcpctl/mcpctl/internal/model/confinement"
	"github.com/mcpctl/mcpctl/internal/model/mask"
	"github.com/mcpctl/mcpctl/internal/model/template"
	"github.com/mcpctl/mcpctl/internal/secret"
	"github.com/mcpctl/mcpctl/internal/text/lazy"
	"github.com/mcpctl/mcpctl/state"
)

const secretAt = "%s looks like a secret, and would be written to the lock. Move it to a credential."

// AddSecret adds the finding about a literal that was masked in the next lock before p was made.
func (p *Plan) AddSecret(address, place string) {
	p.Findings = append(p.Findings, secretInLaunch.about(address, state.KindLaunch, "", secretAt, place))
	p.rank()
}

func inspectLaunch(address string, launch state.Launch) (findings []Finding) {
	report := collect(&findings, address, state.KindLaunch, "")
	for _, literal := range mask.Literals(launch) {
		report(secretInLaunch, literal.Text, secretAt, literal.Place)
	}
	stdio := mask.Launch(launch).Stdio
	if stdio == nil {
		return findings
	}
	for _, name := range stdio.InheritEnv {
		if secret.LooksNamed(name) {
			report(secretInherited, "",
				"inherit_env passes on %s, which looks like a secret. Declare a credential and put that in env.", name)
		}
	}

	code := source.Of(stdio)
	remark := func(rule Rule, text string) {
		if text != "" {
			report(rule, "", "%s", text)
		}
	}
	remark(floatingVersion, code.Floating)
	remark(npxNotPinned, code.NotUnderstood)
	remark(dockerFlags, code.DockerFlags)

	if stdio.Sandbox != nil {
		inspectSandbox(stdio, report)
	} else if !code.Container && len(launch.Credentials()) > len(launch.NotSensitive) {
		report(unconfined, "", "It gets a credential, with all of your files and the whole network. "+
			"On Linux, a sandbox block in stdio confines it.")
	}
	return findings
}

// inspectSandbox goes by the text of each grant, since a plan is the same on every machine.
func inspectSandbox(stdio *state.Stdio, report reporter) {
	fromProject := func(grant state.Template) string {
		if strings.ContainsAny(string(grant[:min(len(grant), 1)]), "/~$") {
			return homePath().ReplaceAllString(path.Clean(string(grant)), "~")
		}
		return homePath().ReplaceAllString(path.Join(stdio.Dir, string(grant)), "~")
	}
	for _, grant := range stdio.Sandbox.Write {
		if holdsApprovals(fromProject(grant)) {
			report(sandboxWritesLock, "", "write %q takes in the configuration, the lock or git's data, "+
				"so the server could rewrite what is approved. Grant a folder below it.", grant)
		}
	}
	for _, grant := range slices.Concat(stdio.Sandbox.Read, stdio.Sandbox.Write) {
		if place, found := secretsIn(fromProject(grant)); found {
			report(sandboxReadsSecrets, "", "%q lets the server read %s, where credentials are kept.", grant, place)
		}
	}
}

var homePath = lazy.Regexp(`^/(root\b|(home|Users)/[^/]+)`)

// holdsApprovals takes a clean path from the configuration's folder.
func holdsApprovals(grant string) bool {
	name := path.Base(grant)
	isAbove := strings.Trim(grant, "./") == "" || grant == "~" || grant == template.Cwd
	return isAbove || name == state.FileName || name == ".git" || strings.HasSuffix(name, ".mcp.hcl")
}

// secretsIn returns the usual place of credentials that a clean path is, holds or lies in.
func secretsIn(grant string) (place string, found bool) {
	names := []string{
		".ssh", ".aws", ".azure", ".gnupg", ".kube", ".docker", ".netrc", ".npmrc", ".pypirc", ".pgpass",
		".git-credentials", ".password-store", ".vault-token", ".terraform.d", ".env", ".claude.json", ".codex",
	}
	for part := range strings.SplitSeq(grant, "/") {
		if slices.Contains(names, part) {
			return part, true
		}
	}
	if grant == "/home" || grant == "/Users" {
		grant = "~"
	}
	for _, place := range []string{
		"~/.ssh", "~/.config/gh", "~/.config/gcloud", "~/.local/share/keyrings", "~/.mozilla", "~/.config/google-chrome",
		"/etc/shadow", "/etc/ssh", "/etc/ssl/private", "/run/secrets", "/var/run/secrets",
	} {
		if confinement.Contains(grant, place) || confinement.Contains(place, grant) {
			return place, true
		}
	}
	return "", false
}
