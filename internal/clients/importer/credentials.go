package importer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/environ"
	"github.com/mcpctl/mcpctl/internal/model/template"
	"github.com/mcpctl/mcpctl/internal/secret"
	"github.com/mcpctl/mcpctl/internal/text/lazy"
)

// A credential is a block to write.
type credential struct {
	label, envName string
	notSensitive   bool
	literal        string // the secret that it replaces, to recognise it in another place
	replaces       string // that, in words
}

func (c *credential) expression() string { return "credential." + c.label }

// withoutSecrets puts a credential in the place of each secret in parts.
// name is what they are given to, and place says where that is, for a note.
func (r *reader) withoutSecrets(parts Text, name, place string) Text {
	for _, p := range parts {
		r.foundIn(p.Fallback, name, "the default of "+p.Name)
	}
	return r.replaceSpans(parts, secret.Find(name, outline(parts)), name, place)
}

// standIn is a reference to package secret, which reads the text around it and reports none that holds it.
const standIn = "${}"

// outline returns parts as one text, since what makes a secret of one part may be in another.
func outline(parts Text) string {
	var b strings.Builder
	for _, p := range parts {
		if !p.IsText() {
			b.WriteString(standIn)
		}
		b.WriteString(p.Text)
	}
	return b.String()
}

// replaceSpans puts a credential in the place of each span of the [outline] of parts.
func (r *reader) replaceSpans(parts Text, spans []secret.Span, name, place string) (clean Text) {
	text := outline(parts)
	position := 0
	for _, p := range parts {
		if !p.IsText() {
			clean = append(clean, p)
			position += len(standIn)
			continue
		}
		end := position + len(p.Text)
		for _, span := range spans {
			if span.Start < position || span.End > end {
				continue
			}
			hint := hintFor(name, text[position:span.Start], text[span.End:])
			clean = appendPart(clean, Part{Text: text[position:span.Start]})
			clean = append(clean, r.newSecret(hint, text[span.Start:span.End], "the secret", place))
			position = span.End
		}
		clean = appendPart(clean, Part{Text: text[position:end]})
		position = end
	}
	return clean
}

// assignment matches a name that is about to be given a value.
var assignment = lazy.Regexp(`([\w-]+)["']? ?[=:] ?["'{]?$`)

// hintFor returns what to call a secret, given the text on each side of it.
func hintFor(name, before, after string) string {
	if strings.HasPrefix(after, "@") {
		return "PASSWORD"
	}
	if assigned := assignment().FindStringSubmatch(before); assigned != nil {
		return assigned[1]
	}
	return cmp.Or(name, "SECRET")
}

// newSecret returns a literal with the credential that takes its place. what describes it, for a note.
func (r *reader) newSecret(hint, value, what, place string) Part {
	r.found(value, place)
	for _, c := range r.credentials {
		if value != "" && c.literal == value {
			return Part{Secret: value, expression: c.expression()}
		}
	}
	// A name such as GITHUB_TOKEN is kept. One that any server might use gets the server's in front.
	envName := envNameFor(hint)
	generic := []string{"API_KEY", "BASIC_AUTH", "URL_KEY"}
	isGeneric := !strings.Contains(envName, "_") || slices.Contains(generic, envName)
	if hint != envName || isGeneric || r.envNames[envName] {
		envName = envNameFor(r.server.name + "_" + envName)
	}
	c := r.declare(r.envNames.claim(envName, "_"))
	c.literal = value
	c.replaces = what + " in " + place + " of server " + r.server.name
	return Part{Secret: value, expression: c.expression()}
}

// credential returns the expression for an environment variable, or for a value that the client got in another way.
func (r *reader) credential(reference string) string {
	if secret.Find("", reference) != nil {
		return r.newSecret("SECRET", reference, "the secret that stands for a name", "the entry").expression
	}
	envName, replaces := reference, ""
	if !template.IsEnvName(reference) {
		envName, replaces = r.supplied(reference)
	}
	if label, declared := r.existing[envName]; declared {
		return "credential." + label
	}
	for _, c := range r.credentials {
		if c.envName != envName {
			continue
		}
		if c.literal == "" {
			return c.expression()
		}
		// A name that was chosen for a literal gives way to one that is in use.
		c.envName = r.envNames.claim(envName, "_")
	}
	c := r.declare(envName)
	c.replaces = replaces
	return c.expression()
}

// supplied names an environment variable for a value such as input:key, and says in words what that value is.
func (r *reader) supplied(reference string) (envName, replaces string) {
	if _, id, _ := strings.Cut(reference, ":"); id != "" {
		return envNameFor(id), "what the client supplies for " + reference
	}
	return envNameFor(r.server.name + "_SECRET"), "what the client supplies for server " + r.server.name
}

// declare adds a credential for an environment variable.
func (im *Importer) declare(envName string) *credential {
	// HOME and its like merely differ by machine, but the URL of a proxy may hold a password.
	isProxy := strings.Contains(strings.ToUpper(envName), "PROXY")
	c := &credential{
		label:        im.credentialNames.claim(strings.ToLower(envName), "_"),
		envName:      envName,
		notSensitive: slices.Contains(environ.Standard(), envName) && !isProxy,
	}
	im.envNames[envName] = true
	im.credentials = append(im.credentials, c)
	return c
}
