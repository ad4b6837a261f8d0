package state

import (
	"maps"
	"slices"
	"strconv"

	"github.com/mcpctl/mcpctl/internal/secret"
)

// Masked returns a launch that is fit to show: without the literals that look
// like secrets. found, if not nil, is told of each and of its place.
func (l *Launch) Masked(found func(place, literal string)) Launch {
	one := func(place, name string, value Template) Template {
		for _, span := range secret.Find(name, string(value)) {
			if literal, _ := value[span.Start:span.End].Literal(); found != nil {
				found(place, literal)
			}
		}
		return Template(secret.Mask(name, string(value)))
	}
	named := func(place string, values map[string]Template) map[string]Template {
		masked := maps.Clone(values)
		for _, name := range slices.Sorted(maps.Keys(values)) {
			masked[name] = one(place+"."+name, name, values[name])
		}
		return masked
	}
	endpoint := func(e *Endpoint) *Endpoint {
		if e == nil {
			return nil
		}
		masked := *e
		masked.URL, masked.Headers = one("url", "", e.URL), named("headers", e.Headers)
		return &masked
	}
	launch := *l
	if s := l.Stdio; s != nil {
		masked := *s
		masked.Command = string(one("command", "", Template(s.Command)))
		masked.Args, masked.Env = slices.Clone(s.Args), named("env", s.Env)
		for i, arg := range s.Args {
			masked.Args[i] = one("args["+strconv.Itoa(i)+"]", secret.FlagOf(s.Args, i), arg)
		}
		launch.Stdio = &masked
	}
	launch.HTTP, launch.SSE = endpoint(l.HTTP), endpoint(l.SSE)
	return launch
}
