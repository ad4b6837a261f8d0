package plan

import (
	"maps"
	"slices"
	"strconv"

	"github.com/mcpctl/mcpctl/internal/launcher"
	"github.com/mcpctl/mcpctl/internal/secret"
	"github.com/mcpctl/mcpctl/state"
)

// Masked returns a launch that is fit to show: without the literals that look like secrets.
func Masked(launch state.Launch) state.Launch { return mask(launch, func(string, state.Template) {}) }

// mask calls found for each place that it masks.
func mask(launch state.Launch, found func(place string, value state.Template)) state.Launch {
	one := func(place, name string, value state.Template) state.Template {
		masked := state.Template(secret.Mask(name, string(value)))
		if masked != value {
			found(place, value)
		}
		return masked
	}
	named := func(place string, values map[string]state.Template) map[string]state.Template {
		masked := maps.Clone(values)
		for _, name := range slices.Sorted(maps.Keys(values)) {
			masked[name] = one(place+"."+name, name, values[name])
		}
		return masked
	}
	endpoint := func(e *state.Endpoint) *state.Endpoint {
		if e == nil {
			return nil
		}
		masked := *e
		masked.URL, masked.Headers = one("url", "", e.URL), named("headers", e.Headers)
		return &masked
	}
	if s := launch.Stdio; s != nil {
		masked := *s
		masked.Args, masked.Env = slices.Clone(s.Args), named("env", s.Env)
		for i, arg := range s.Args {
			masked.Args[i] = one("args["+strconv.Itoa(i)+"]", secret.FlagOf(s.Args, i), arg)
		}
		launch.Stdio = &masked
	}
	launch.HTTP, launch.SSE = endpoint(launch.HTTP), endpoint(launch.SSE)
	return launch
}

func inspectLaunch(address string, launch state.Launch) (findings []Finding) {
	report := func(rule Rule, evidence, format string, args ...any) {
		f := rule.about(address, state.KindLaunch, "", format, args...)
		f.evidence = evidence
		findings = append(findings, f)
	}
	launch = mask(launch, func(place string, value state.Template) {
		report(secretInLaunch, string(value), "%s looks like a secret, and would be written to the lock. Move it to a credential.", place)
	})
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
