// Package confinement compares what two launches let a child do. It goes by what is written, and reads no file.
package confinement

import (
	"maps"
	"slices"

	"github.com/mcpctl/mcpctl/internal/wire/hosts"
	"github.com/mcpctl/mcpctl/state"
)

// Within reports whether a launch is the trusted one, but for a sandbox or credential hosts that grant no more.
func Within(launch, trusted state.Launch) bool {
	a, b := Without(launch), Without(trusted)
	gains := slices.Concat(SandboxGains(Of(trusted), Of(launch)), CredentialGains(trusted, launch))
	return a.Equal(&b) && gains == nil && !mayLeaveByLink(Of(trusted), Of(launch))
}

// mayLeaveByLink reports whether a sandbox names a new path outside the project. There, one that reads
// as a part of an earlier grant may be a link to anywhere. In the project a link is refused at the start.
func mayLeaveByLink(before, after *state.Sandbox) bool {
	if before == nil || after == nil {
		return false
	}
	isNew := func(known []state.Template) func(state.Template) bool {
		return func(grant state.Template) bool { return !goesDown(string(grant)) && !slices.Contains(known, grant) }
	}
	return slices.ContainsFunc(after.Write, isNew(before.Write)) ||
		slices.ContainsFunc(after.Read, isNew(slices.Concat(before.Read, before.Write)))
}

// Without returns a launch less its sandbox and the hosts of its credentials.
func Without(launch state.Launch) state.Launch {
	launch.CredentialHosts = nil
	if launch.Stdio != nil {
		stdio := *launch.Stdio
		stdio.Sandbox = nil
		launch.Stdio = &stdio
	}
	return launch
}

// Of returns the sandbox of a launch, or nil.
func Of(launch state.Launch) *state.Sandbox {
	if launch.Stdio == nil {
		return nil
	}
	return launch.Stdio.Sandbox
}

// SandboxGains returns what one sandbox lets a child do that an earlier one did not. nil is no sandbox.
// Each gain goes on from the words "It can".
func SandboxGains(before, after *state.Sandbox) (gains []string) {
	if before == nil {
		return nil
	}
	if after == nil {
		return []string{"read, write and reach all that its user can"}
	}
	for _, grant := range after.Write {
		if !coversPath(before.Write, grant) {
			gains = append(gains, "write "+describePath(grant))
		}
	}
	for _, grant := range after.Read {
		if !coversPath(slices.Concat(before.Read, before.Write), grant) {
			gains = append(gains, "read "+describePath(grant))
		}
	}
	for _, host := range after.Hosts {
		if !CoversHost(before.Hosts, host) {
			gains = append(gains, "reach "+quote(host))
		}
	}
	if after.Optional && !before.Optional {
		gains = append(gains, "run unconfined on a system other than Linux")
	}
	return gains
}

// CredentialGains is like [SandboxGains], for the credentials that were bound to hosts.
func CredentialGains(before, after state.Launch) (gains []string) {
	for _, env := range slices.Sorted(maps.Keys(before.CredentialHosts)) {
		bound, isBound := after.CredentialHosts[env]
		if !isBound && slices.Contains(after.Credentials(), env) {
			gains = append(gains, "hold the value of "+env+" itself")
		}
		for _, host := range bound {
			if !CoversHost(before.CredentialHosts[env], host) {
				gains = append(gains, "use "+env+" at "+quote(host))
			}
		}
	}
	return gains
}

// CoversHost reports whether one of the entries of a hosts list allows all that host does.
func CoversHost(entries []string, host string) bool {
	inner, err := hosts.Parse(host)
	return err == nil && slices.ContainsFunc(entries, func(entry string) bool {
		outer, err := hosts.Parse(entry)
		// A name that is written exactly may lead to a private address, which behind a wildcard it may not.
		return err == nil && outer.Covers(inner) && outer.Wildcard() == inner.Wildcard()
	})
}

func quote(text string) string { return `"` + text + `"` }
