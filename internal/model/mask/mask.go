// Package mask makes a launch fit to show, by taking out the literals that look like secrets.
package mask

import (
	"maps"
	"slices"
	"strconv"

	"github.com/mcpctl/mcpctl/internal/model/template"
	"github.com/mcpctl/mcpctl/internal/secret"
	"github.com/mcpctl/mcpctl/state"
)

// A Literal is text in a launch that looks like a secret.
type Literal struct {
	Place string // such as args[2] or env.TOKEN
	Text  string
}

// Launch returns l without its [Literals].
func Launch(l state.Launch) state.Launch { return new(masker).launch(l) }

// Literals returns what looks like a secret in l.
func Literals(l state.Launch) []Literal {
	var m masker
	m.launch(l)
	return m.found
}

// A masker copies a launch, and collects what it leaves out.
type masker struct{ found []Literal }

func (m *masker) launch(l state.Launch) state.Launch {
	l.Stdio = m.stdio(l.Stdio)
	l.HTTP = m.endpoint(l.HTTP)
	l.SSE = m.endpoint(l.SSE)
	return l
}

func (m *masker) stdio(s *state.Stdio) *state.Stdio {
	if s == nil {
		return nil
	}
	masked := *s
	masked.Command = string(m.value("command", "", state.Template(s.Command)))
	masked.Env = m.values("env", s.Env)
	masked.Args = slices.Clone(s.Args)
	for i, arg := range s.Args {
		masked.Args[i] = m.value("args["+strconv.Itoa(i)+"]", secret.FlagOf(s.Args, i), arg)
	}
	return &masked
}

func (m *masker) endpoint(e *state.Endpoint) *state.Endpoint {
	if e == nil {
		return nil
	}
	masked := *e
	spans := secret.Find(secret.Endpoint, string(e.URL))
	if authenticates(e) {
		spans = slices.DeleteFunc(spans, func(span secret.Span) bool { return span.MayBeID })
	}
	masked.URL = m.without("url", e.URL, spans)
	masked.Headers = m.values("headers", e.Headers)
	masked.OAuth = m.oauth(e.OAuth)
	return &masked
}

func (m *masker) oauth(o *state.OAuth) *state.OAuth {
	if o == nil {
		return nil
	}
	masked := *o
	masked.Parameters = maps.Clone(o.Parameters)
	for _, name := range slices.Sorted(maps.Keys(o.Parameters)) {
		masked.Parameters[name] = string(m.value("oauth.parameters."+name, name, state.Template(o.Parameters[name])))
	}
	return &masked
}

// authenticates reports whether e has a way in that is not a literal in its URL.
func authenticates(e *state.Endpoint) bool {
	launch := state.Launch{HTTP: e}
	return e.OAuth != nil || len(launch.Credentials()) > 0
}

func (m *masker) values(place string, values map[string]state.Template) map[string]state.Template {
	masked := maps.Clone(values)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		masked[name] = m.value(place+"."+name, name, values[name])
	}
	return masked
}

// value masks one template. name is the flag, header or environment variable that it is given to, if any.
func (m *masker) value(place, name string, value state.Template) state.Template {
	return m.without(place, value, secret.Find(name, string(value)))
}

// without records the given parts of a template, and masks them.
func (m *masker) without(place string, value state.Template, spans []secret.Span) state.Template {
	for _, span := range spans {
		text, _ := template.Literal(value[span.Start:span.End])
		m.found = append(m.found, Literal{place, text})
	}
	return state.Template(secret.MaskSpans(string(value), spans))
}
