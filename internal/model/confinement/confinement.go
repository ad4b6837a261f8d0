// Package confinement compares what two launches let a child do. It goes by what is written, and reads no file.
package confinement

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/wire/hosts"
	"github.com/mcpctl/mcpctl/state"
)

// Within reports whether a launch is the trusted one, but for a sandbox or credential hosts that grant no more.
func Within(launch, trusted state.Launch) bool {
	a, b := Without(launch), Without(trusted)
	return a.Equal(&b) && SandboxGains(Of(trusted), Of(launch)) == nil && CredentialGains(trusted, launch) == nil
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
	} else if after == nil {
		return []string{"read, write and reach all that its user can"}
	}
	for _, grant := range after.Write {
		if !coversPath(before.Write, grant) {
			gains = append(gains, "write "+quote(string(grant)))
		}
	}
	for _, grant := range after.Read {
		if !coversPath(slices.Concat(before.Read, before.Write), grant) {
			gains = append(gains, "read "+quote(string(grant)))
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

func coversPath(grants []state.Template, grant state.Template) bool {
	return slices.ContainsFunc(grants, func(outer state.Template) bool { return Contains(string(outer), string(grant)) })
}

// Contains reports whether the text of two paths shows that inner is outer, or lies below it.
func Contains(outer, inner string) bool {
	outer, inner = path.Clean(outer), path.Clean(inner)
	if outer == "." {
		// Only a path that goes down from the same folder is sure to be in it.
		first, _, _ := strings.Cut(inner, "/")
		return first != "" && first != ".." && first != "~" && !strings.HasPrefix(first, "$")
	}
	below, isBelow := strings.CutPrefix(inner, strings.TrimSuffix(outer, "/")+"/")
	return inner == outer || outer == "/" || isBelow && !strings.HasPrefix(below+"/", "../")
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
