package importer

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/mcpctl/mcpctl/internal/environ"
	"github.com/mcpctl/mcpctl/internal/model/address"
	"github.com/mcpctl/mcpctl/internal/model/template"
	"github.com/mcpctl/mcpctl/internal/secret"
	"github.com/mcpctl/mcpctl/internal/text/words"
)

// A syntax is how a client writes a reference to a variable.
type syntax int

const (
	literal  syntax = iota // it has none
	braces                 // ${VAR}, ${VAR:-default}, ${env:VAR}, ${input:id}, ${workspaceFolder}
	shell                  // those, and $VAR
	openCode               // {env:VAR}, {file:path}
)

// commonSyntax tells apart the clients that share the root mcpServers.
func commonSyntax(file string, content []byte) syntax {
	file = strings.ToLower(shortPath(filepath.ToSlash(file)))
	switch {
	case strings.Contains(file, "claude_desktop"):
		return literal
	case strings.Contains(file, "gemini"), file == "settings.json" && regexp.MustCompile(`"(httpUrl|includeTools|excludeTools)"`).Match(content):
		return shell
	}
	return braces
}

func (s syntax) pattern() *regexp.Regexp { return patterns()[s] }

var patterns = sync.OnceValue(func() []*regexp.Regexp {
	const inBraces = `\$\{(/|[A-Za-z_]\w*(?::[^}]+)?)\}`
	return []*regexp.Regexp{
		literal:  regexp.MustCompile(`\b\B()`),
		braces:   regexp.MustCompile(inBraces),
		shell:    regexp.MustCompile(inBraces + `|\$[A-Za-z_]\w*`),
		openCode: regexp.MustCompile(`\{(?:env|file):[^}]+\}`),
	}
})

// A piece is literal text or an HCL expression.
type piece struct{ text, expression string }

type credential struct {
	label, variable string
	notSensitive    bool
	literal         string // the secret that it replaces, to recognise it in another place
	replaces        string // that, in words
}

type variable struct{ name, fallback, purpose string }

// value converts text in which a credential may stand. name is what the text is given to.
func (r *reader) value(text, name, place string) string {
	return join(r.withoutSecrets(r.pieces(text, false), name, place))
}

// fixed converts text in which no credential may stand.
func (r *reader) fixed(text, place string) string {
	if masked := secret.Mask("", text); masked != text {
		r.note("Its %s held what looks like a secret, which was left out. Pass that in args or env, as a credential.", place)
		text = masked
	}
	return join(r.pieces(text, true))
}

// pieces splits text at its references, which become variables if fixed and else credentials.
func (r *reader) pieces(text string, fixed bool) (pieces []piece) {
	text = strings.ReplaceAll(text, "\x00", "")
	add := func(literal string) {
		if last := len(pieces) - 1; last >= 0 && pieces[last].expression == "" {
			pieces[last].text += literal
		} else if literal != "" {
			pieces = append(pieces, piece{text: literal})
		}
	}
	position := 0
	for _, match := range r.syntax.pattern().FindAllStringIndex(text, -1) {
		add(text[position:match[0]])
		position = match[1]
		reference := strings.TrimPrefix(strings.TrimSuffix(strings.TrimLeft(text[match[0]:match[1]], "${"), "}"), "env:")
		name, fallback, _ := strings.Cut(reference, ":-")
		switch name {
		case "workspaceFolder", "workspaceRoot":
			add(r.root)
			continue
		case "/", "pathSeparator":
			add("/")
			continue
		case "userHome":
			name = "HOME"
		}
		if fixed {
			pieces = append(pieces, piece{expression: r.variable(name, fallback)})
			continue
		}
		if pieces = append(pieces, piece{expression: r.credential(name)}); fallback != "" {
			r.note("Not carried over: the default of %s. A credential has none, so set the variable.", name)
		}
	}
	add(text[position:])
	return pieces
}

func (r *reader) withoutSecrets(pieces []piece, name, place string) (clean []piece) {
	for _, p := range pieces {
		position := 0
		owner := name
		if len(pieces) > 1 {
			owner = "" // the reference is the secret, and the rest only frames it
		}
		for _, span := range secret.Find(owner, p.text) {
			before := p.text[position:span.Start]
			hint := cmp.Or(name, "SECRET")
			if assigned := regexp.MustCompile(`([\w-]+)"?[=:] ?"?$`).FindStringSubmatch(before); strings.HasPrefix(p.text[span.End:], "@") {
				hint = "PASSWORD"
			} else if assigned != nil {
				hint = assigned[1]
			}
			clean = append(clean, piece{text: before}, piece{expression: r.newSecret(hint, p.text[span.Start:span.End], "the secret in "+place)})
			position = span.End
		}
		clean = append(clean, piece{p.text[position:], p.expression})
	}
	return slices.DeleteFunc(clean, func(p piece) bool { return p == piece{} })
}

// newSecret returns the credential that takes the place of a literal.
func (r *reader) newSecret(hint, value, what string) string {
	if i := slices.IndexFunc(r.credentials, func(c *credential) bool { return value != "" && c.literal == value }); i >= 0 {
		return "credential." + r.credentials[i].label
	}
	name := variableName(hint)
	if hint != name || !strings.Contains(name, "_") || name == "API_KEY" || name == "BASIC_AUTH" || r.names["environment "+name] {
		name = variableName(r.server.name + "_" + name)
	}
	expression := r.credential(r.unique("environment", name, "_"))
	if n := len(r.credentials); n > 0 && expression == "credential."+r.credentials[n-1].label {
		r.credentials[n-1].literal, r.credentials[n-1].replaces = value, what+" of server "+r.server.name
	}
	return expression
}

// credential returns the expression for an environment variable, or for a value that the client got in another way.
func (r *reader) credential(reference string) string {
	name, replaces := reference, ""
	if secret.Find("", reference) != nil {
		return r.newSecret("SECRET", reference, "the secret that stands for a variable's name in the entry")
	}
	if !template.IsEnvName(name) {
		_, id, _ := strings.Cut(reference, ":")
		name, replaces = variableName(cmp.Or(id, r.server.name+"_SECRET")), "what the client supplies for server "+r.server.name
		if id != "" {
			replaces = "what the client supplies for " + reference
		}
	}
	if label, declared := r.existing[name]; declared {
		return "credential." + label
	}
	i := slices.IndexFunc(r.credentials, func(c *credential) bool { return c.variable == name })
	if i >= 0 && r.credentials[i].literal != "" {
		// A name that was chosen for a literal gives way to one that is in use.
		r.credentials[i].variable, i = r.unique("environment", name, "_"), -1
	}
	if i < 0 {
		i, r.names["environment "+name] = len(r.credentials), true
		r.credentials = append(r.credentials, &credential{
			label: r.unique("credential", strings.ToLower(name), "_"), variable: name, replaces: replaces,
			notSensitive: slices.Contains(environ.Standard(), name) && !strings.Contains(strings.ToUpper(name), "PROXY"),
		})
	}
	return "credential." + r.credentials[i].label
}

func (r *reader) variable(reference, fallback string) string {
	if secret.Find("", fallback) != nil {
		r.note("Not carried over: the default of %s, which holds what looks like a secret.", reference)
		fallback = ""
	}
	i := slices.IndexFunc(r.variables, func(v variable) bool { return v.purpose == reference && v.fallback == fallback })
	if i < 0 {
		name := strings.ToLower(variableName(reference[strings.Index(reference, ":")+1:]))
		i, r.variables = len(r.variables), append(r.variables, variable{r.unique("variable", name, "_"), fallback, reference})
	}
	return "var." + r.variables[i].name
}

// identifier keeps the ASCII letters and digits of text, with separator between their runs.
func identifier(text, separator string) string {
	unaccented := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFD.String(text))
	return strings.Join(strings.FieldsFunc(unaccented, func(r rune) bool { return r == '-' || r == '_' || !address.IsName(string(r)) }), separator)
}

func variableName(text string) string {
	name := strings.ToUpper(identifier(strings.Join(words.Split(text), "_"), "_"))
	if !template.IsEnvName(name) {
		return "MCP_" + name
	}
	return name
}
