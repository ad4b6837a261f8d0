package importer

import (
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/mcpctl/mcpctl/internal/secret"
)

// A syntax is how a client writes a reference to an environment variable or an input.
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
	geminiMember := regexp.MustCompile(`"(httpUrl|includeTools|excludeTools)"`)
	switch {
	case strings.Contains(file, "claude_desktop"):
		return literal
	case strings.Contains(file, "gemini"), file == "settings.json" && geminiMember.Match(content):
		return shell
	}
	return braces
}

// pattern matches one reference.
func (s syntax) pattern() *regexp.Regexp { return patterns()[s] }

var patterns = sync.OnceValue(func() []*regexp.Regexp {
	const inBraces = `\$\{(/|[A-Za-z_]\w*(?::[^}]+)?)\}`
	return []*regexp.Regexp{
		literal:  regexp.MustCompile(`\b\B`), // matches nothing
		braces:   regexp.MustCompile(inBraces),
		shell:    regexp.MustCompile(inBraces + `|\$[A-Za-z_]\w*`),
		openCode: regexp.MustCompile(`\{(?:env|file):[^}]+\}`),
	}
})

// A piece is literal text or an HCL expression.
type piece struct{ text, expression string }

// value converts text in which a credential may stand. name is what the text is given to.
func (r *reader) value(text, name, place string) string {
	return join(r.withoutSecrets(r.pieces(text, false), name, place))
}

// fixed converts text in which no credential may stand.
func (r *reader) fixed(text, place string) string {
	if masked := secret.Mask("", text); masked != text {
		r.note("Its %s held what looks like a secret, which was left out. "+
			"Pass that in args or env, as a credential.", place)
		text = masked
	}
	return join(r.pieces(text, true))
}

// pieces splits text at its references, which become variables if fixed and else credentials.
func (r *reader) pieces(text string, fixed bool) (pieces []piece) {
	text = strings.ReplaceAll(text, "\x00", "")
	position := 0
	for _, match := range r.syntax.pattern().FindAllStringIndex(text, -1) {
		pieces = appendPiece(pieces, piece{text: text[position:match[0]]})
		pieces = appendPiece(pieces, r.resolve(text[match[0]:match[1]], fixed))
		position = match[1]
	}
	return appendPiece(pieces, piece{text: text[position:]})
}

// appendPiece joins text with the text before it, and leaves out an empty piece.
func appendPiece(pieces []piece, p piece) []piece {
	last := len(pieces) - 1
	switch {
	case p == piece{}:
		return pieces
	case p.expression == "" && last >= 0 && pieces[last].expression == "":
		pieces[last].text += p.text
		return pieces
	}
	return append(pieces, p)
}

// resolve returns what stands for one reference, written in any syntax.
func (r *reader) resolve(reference string, fixed bool) piece {
	inner := strings.TrimSuffix(strings.TrimLeft(reference, "${"), "}")
	name, fallback, _ := strings.Cut(strings.TrimPrefix(inner, "env:"), ":-")
	switch name {
	case "workspaceFolder", "workspaceRoot":
		return piece{text: r.root}
	case "/", "pathSeparator":
		return piece{text: "/"}
	case "userHome":
		name = "HOME"
	}
	if fixed {
		return piece{expression: r.variable(name, fallback)}
	}
	if fallback != "" {
		r.note("Not carried over: the default of %s. A credential has none, so set the environment variable.", name)
	}
	return piece{expression: r.credential(name)}
}

// A variable is a block to write, for a reference whose value must be in the lock.
type variable struct {
	name     string
	fallback string // its default, if any
	purpose  string // the reference that it stands for
}

// variable returns the expression for a reference, and declares its variable once.
func (r *reader) variable(reference, fallback string) string {
	if secret.Find("", fallback) != nil {
		r.note("Not carried over: the default of %s, which holds what looks like a secret.", reference)
		fallback = ""
	}
	for _, v := range r.variables {
		if v.purpose == reference && v.fallback == fallback {
			return "var." + v.name
		}
	}
	id := reference[strings.Index(reference, ":")+1:]
	name := r.unique("variable", strings.ToLower(envNameFor(id)), "_")
	r.variables = append(r.variables, variable{name: name, fallback: fallback, purpose: reference})
	return "var." + name
}
