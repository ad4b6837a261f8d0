// Package template reads and writes the text of a launch, in which ${env:NAME} refers to a credential
// and ${path:cwd} to the folder where mcpctl runs.
// A literal $ is doubled wherever it could be taken for a reference.
package template

import (
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/text/lazy"
)

// A Part is a piece of a template: literal text, or a reference.
type Part struct {
	Text string
	// Env is the environment variable that holds a credential.
	Env string
	// Cwd is true for a reference to the folder where mcpctl runs.
	Cwd bool
}

// Cwd is how path.cwd stands in a template.
const Cwd = "${path:cwd}"

// reference returns "" for literal text.
func (p Part) reference() string {
	switch {
	case p.Cwd:
		return Cwd
	case p.Env != "":
		return Reference(p.Env)
	}
	return ""
}

const referenceStart = "${env:"

// Reference returns how a credential is shown in place of its value.
func Reference(env string) string { return referenceStart + env + "}" }

var envName = lazy.Regexp(`^[A-Za-z_]\w*$`)

// IsEnvName reports whether s is the name of an environment variable.
func IsEnvName(s string) bool { return envName().MatchString(s) }

// Join returns the template that is made of parts.
func Join(parts ...Part) string {
	var b strings.Builder
	literal := ""
	for _, part := range parts {
		literal += part.Text
		if reference := part.reference(); reference != "" {
			b.WriteString(escape(literal, '$'))
			b.WriteString(reference)
			literal = ""
		}
	}
	b.WriteString(escape(literal, 0))
	return b.String()
}

// escape doubles each $ that would join with what follows it. next comes after the whole literal.
func escape(literal string, next byte) string {
	var b strings.Builder
	followed := literal + string(next)
	for i := range len(literal) {
		b.WriteByte(literal[i])
		if literal[i] == '$' && (followed[i+1] == '$' || followed[i+1] == '{') {
			b.WriteByte('$')
		}
	}
	return b.String()
}

// Split returns the literal text and the references of a template.
func Split(template string) []Part {
	var parts []Part
	var literal strings.Builder
	flush := func() {
		if literal.Len() > 0 {
			parts = append(parts, Part{Text: literal.String()})
			literal.Reset()
		}
	}
	for rest := template; rest != ""; {
		if reference, after, found := cutReference(rest); found {
			flush()
			parts = append(parts, reference)
			rest = after
			continue
		}
		if strings.HasPrefix(rest, "$$") {
			rest = rest[1:]
		}
		literal.WriteByte(rest[0])
		rest = rest[1:]
	}
	flush()
	return parts
}

func cutReference(text string) (reference Part, after string, found bool) {
	if after, found := strings.CutPrefix(text, Cwd); found {
		return Part{Cwd: true}, after, true
	}
	rest, started := strings.CutPrefix(text, referenceStart)
	if !started {
		return Part{}, text, false
	}
	name, after, closed := strings.Cut(rest, "}")
	return Part{Env: name}, after, closed && IsEnvName(name)
}

// Expand returns the text of a template, with each credential replaced by value's result.
func Expand[T ~string](template T, value func(env string) string) string {
	var b strings.Builder
	for _, part := range Split(string(template)) {
		b.WriteString(part.Text)
		if part.Env != "" {
			b.WriteString(value(part.Env))
		}
	}
	return b.String()
}

// UsesCwd reports whether a template refers to the folder where mcpctl runs.
func UsesCwd[T ~string](template T) bool {
	return slices.Contains(Split(string(template)), Part{Cwd: true})
}

// WithCwd returns a template in which dir, as literal text, stands for the folder where mcpctl runs.
func WithCwd[T ~string](template T, dir string) T {
	parts := Split(string(template))
	for i, part := range parts {
		if part.Cwd {
			parts[i] = Part{Text: dir}
		}
	}
	return T(Join(parts...))
}

// Literal returns the text of a template without its references, and whether it had none.
func Literal[T ~string](template T) (text string, whole bool) {
	whole = true
	for _, part := range Split(string(template)) {
		text += part.Text
		whole = whole && part.Text != ""
	}
	return text, whole
}
