package confinement

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpctl/mcpctl/internal/launch/source"
	"github.com/mcpctl/mcpctl/internal/model/template"
	"github.com/mcpctl/mcpctl/internal/wire"
	"github.com/mcpctl/mcpctl/internal/wire/hosts"
	"github.com/mcpctl/mcpctl/state"
)

// Check says why a launch's sandbox, or the hosts of one of its credentials, would be without effect.
func Check(launch *state.Launch) error {
	if sandbox := Of(*launch); sandbox != nil {
		if err := checkSandbox(sandbox); err != nil {
			return err
		}
	}
	return CheckFit(launch)
}

func checkSandbox(sandbox *state.Sandbox) error {
	for _, grant := range slices.Concat(sandbox.Read, sandbox.Write) {
		if problem := PathProblem(grant); problem != "" {
			return errors.New("a path in the sandbox " + problem)
		}
	}
	_, err := Patterns(sandbox.Hosts)
	return err
}

// CheckFit is the part of [Check] that is left once each path and host is known to be valid.
func CheckFit(launch *state.Launch) error {
	if Of(*launch) != nil && source.Of(launch.Stdio).Container {
		return errors.New("a sandbox would confine only the client of docker or podman, and not the container. " +
			"Remove it, and use the engine's own options")
	}
	for _, env := range slices.Sorted(maps.Keys(launch.CredentialHosts)) {
		if err := checkChild(env, launch.Stdio); err != nil {
			return err
		}
		for _, destination := range destinations(launch.Endpoint(), env) {
			if err := checkDestination(env, launch.CredentialHosts[env], destination); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkChild refuses a child that would hold the value of a credential with hosts. stdio may be nil.
func checkChild(env string, stdio *state.Stdio) error {
	switch {
	case stdio == nil:
		return nil
	case stdio.Sandbox == nil:
		return fmt.Errorf("only its hosts may get the credential in %s, and a child without a sandbox could "+
			"send it anywhere. Add a sandbox block to stdio", env)
	case slices.Contains(stdio.InheritEnv, env):
		return fmt.Errorf("only its hosts may get the credential in %s, and inherit_env would pass on its value. "+
			"Take it out of inherit_env", env)
	}
	return nil
}

// destinations returns the URLs to which mcpctl itself would send a credential. e may be nil.
func destinations(e *state.Endpoint, env string) (urls []state.Template) {
	if e == nil {
		return nil
	}
	uses := func(templates ...state.Template) bool {
		return slices.ContainsFunc(templates, func(t state.Template) bool {
			return slices.Contains(template.Split(string(t)), template.Part{Env: env})
		})
	}
	if uses(e.URL, e.BearerToken) || uses(slices.Collect(maps.Values(e.Headers))...) {
		urls = append(urls, e.URL)
	}
	if e.OAuth != nil && uses(e.OAuth.ClientSecret, e.OAuth.PrivateKey) {
		urls = append(urls, state.Template(e.OAuth.Issuer))
		if e.OAuth.TokenEndpoint != "" {
			urls = append(urls, state.Template(e.OAuth.TokenEndpoint))
		}
	}
	return urls
}

func checkDestination(env string, bound []string, destination state.Template) error {
	text, _ := template.Literal(destination) // no credential stands before its path
	u, err := url.Parse(text)
	if err != nil || u.Host == "" {
		return nil // it is no URL, which is an error of its own
	}
	port, _ := strconv.ParseUint(wire.Port(u), 10, 16)
	patterns, err := Patterns(bound)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(patterns, func(p hosts.Pattern) bool { return p.Matches(u.Hostname(), uint16(port)) }) {
		return nil
	}
	return fmt.Errorf("the credential in %s is only for %s, and would be sent to %s. Add that to its hosts",
		env, strings.Join(bound, ", "), hosts.Join(u.Hostname(), uint16(port)))
}

// Patterns parses a list of hosts.
func Patterns(entries []string) ([]hosts.Pattern, error) {
	patterns := make([]hosts.Pattern, len(entries))
	for i, entry := range entries {
		pattern, err := hosts.Parse(entry)
		if err != nil {
			return nil, err
		}
		patterns[i] = pattern
	}
	return patterns, nil
}
