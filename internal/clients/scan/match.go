package scan

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/clients/importer"
	"github.com/mcpctl/mcpctl/internal/environ"
	"github.com/mcpctl/mcpctl/internal/file/paths"
	"github.com/mcpctl/mcpctl/internal/launch"
	"github.com/mcpctl/mcpctl/internal/model/template"
	"github.com/mcpctl/mcpctl/internal/secret"
	"github.com/mcpctl/mcpctl/state"
)

// A matcher compares an entry's launch with a declared one. A name says nothing: only what would run counts.
type matcher struct {
	env environ.Env
	// These are where relative paths start, and the folder that path.cwd would be.
	entryDir, declaredDir, root string
	sources                     map[string]importer.Part // by the environment variable of a credential
	extras                      []string                 // as in [Verdict.Extras]
}

func newMatcher(p Project, root string) *matcher {
	return &matcher{
		env: p.Env, root: paths.Absolute(root),
		entryDir: paths.Absolute(cmp.Or(root, p.Config.Dir)), declaredDir: paths.Absolute(p.Config.Dir),
	}
}

// fresh returns a copy for one comparison.
func (m *matcher) fresh() *matcher {
	next := *m
	next.sources = make(map[string]importer.Part)
	return &next
}

// difference names what the declared launch has otherwise, or returns "".
func (m *matcher) difference(l *importer.Launch, declared *state.Launch) string {
	if (l.Words == nil) != (declared.Stdio == nil) {
		return "another transport"
	}
	if declared.Stdio != nil {
		return m.childDifference(l, declared.Stdio)
	}
	endpoint := declared.Endpoint()
	if !m.same(l.URL, endpoint.URL) {
		return "another URL"
	}
	m.compareHeaders(l.Headers, endpoint)
	return ""
}

// compareHeaders learns where credentials come from. Headers do not make it another server.
func (m *matcher) compareHeaders(given map[string]importer.Text, endpoint *state.Endpoint) {
	declared := map[string]state.Template{"authorization": "Bearer " + endpoint.BearerToken}
	for name, value := range endpoint.Headers {
		declared[strings.ToLower(name)] = value
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		_, isLiteral := given[name].Literal()
		isSame := m.same(given[name], declared[name])
		if isLiteral && !isSame {
			m.extras = append(m.extras, "header "+name)
		}
	}
}

func (m *matcher) childDifference(l *importer.Launch, declared *state.Stdio) string {
	m.entryDir = resolve(m.entryDir, m.expand(l.Dir))
	m.declaredDir = resolve(m.declaredDir, declared.Dir)
	args, declaredArgs := l.Words[1:], declared.Args
	if declared.Command == "npx" {
		// With or without -y, it is the same package.
		if len(args) > 0 && importer.IsYes(m.expand(args[0])) {
			args = args[1:]
		}
		if len(declaredArgs) > 0 && importer.IsYes(string(declaredArgs[0])) {
			declaredArgs = declaredArgs[1:]
		}
	}
	switch {
	case !m.sameWord(m.expand(l.Words[0]), declared.Command):
		return "another command"
	case !slices.EqualFunc(args, declaredArgs, m.same):
		return "other arguments"
	case (l.Dir != nil || declared.Dir != "") && paths.Real(m.entryDir) != paths.Real(m.declaredDir):
		return "another folder"
	}
	// A variable such as NODE_OPTIONS can make a program run anything.
	for _, name := range slices.Sorted(maps.Keys(l.Env)) {
		value, isSet := declared.Env[name]
		isInherited := passesOn(name, l.Env[name]) && slices.Contains(launch.Inherited(declared), name)
		switch {
		case isInherited:
		case !isSet && secret.LooksNamed(name):
			m.extras = append(m.extras, "env."+name) // one more credential makes it no other program
		case !isSet:
			return "no " + name + " in its env"
		case !m.same(l.Env[name], value):
			return "another value of " + name
		}
	}
	return ""
}

// passesOn reports whether a value is just the client's own environment variable of that name.
func passesOn(name string, value importer.Text) bool {
	return len(value) == 1 && value[0].Name == name && value[0].Fallback == ""
}

func (m *matcher) same(text importer.Text, declared state.Template) bool {
	declared = template.WithCwd(declared, m.root)
	return m.sameShape(text, declared) || m.sameWord(m.expand(text), template.Expand(declared, m.value))
}

// sameShape reports whether text has a reference or a secret just where declared has a credential.
func (m *matcher) sameShape(text importer.Text, declared state.Template) bool {
	const hole = "\x00" // neither can hold one
	var shape strings.Builder
	var given []importer.Part
	for _, part := range text {
		if part.IsText() || part.Locked {
			shape.WriteString(m.expand(importer.Text{part}))
		} else {
			shape.WriteString(hole)
			given = append(given, part)
		}
	}
	var credentials []string
	declaredShape := template.Expand(declared, func(env string) string {
		credentials = append(credentials, env)
		return hole
	})
	// With a default, a variable that nobody sets would stand for any text.
	fits := func(part importer.Part, env string) bool { return part.Fallback == "" || part.Name == env }
	if shape.String() != declaredShape || !slices.EqualFunc(given, credentials, fits) {
		return false
	}
	for i, env := range credentials {
		m.sources[env] = given[i]
	}
	return true
}

// sameWord also takes two spellings of one path. A bare name is none, since it may be a program's or a package's.
func (m *matcher) sameWord(word, declared string) bool {
	if isPath(word) && isPath(declared) {
		return paths.Real(resolve(m.entryDir, word)) == paths.Real(resolve(m.declaredDir, declared))
	}
	return word == declared
}

func isPath(word string) bool { return filepath.IsAbs(word) || strings.HasPrefix(word, ".") }

// expand returns the text that the client would use, if it had our environment.
func (m *matcher) expand(text importer.Text) string {
	var b strings.Builder
	for _, part := range text {
		b.WriteString(part.Text + part.Secret)
		if part.Name != "" {
			b.WriteString(cmp.Or(m.env.Get(part.Name), part.Fallback, m.value(part.Name)))
		}
	}
	return b.String()
}

// value lets a variable that is not set equal only itself.
func (m *matcher) value(env string) string { return cmp.Or(m.env.Get(env), template.Reference(env)) }

func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
