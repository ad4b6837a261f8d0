package importer

import (
	"strings"

	"github.com/mcpctl/mcpctl/internal/clients/clientfile"
	"github.com/mcpctl/mcpctl/internal/secret"
)

// value converts text in which a credential may stand. name is what the text is given to.
func (r *reader) value(text, name, place string) Text {
	return r.withoutSecrets(r.parts(text, false), name, place)
}

// fixed converts text in which no credential may stand. Its source is without what looks like a secret.
func (r *reader) fixed(text, place string) (source string, whole Text) {
	masked := secret.Mask("", text)
	if masked == text {
		whole = r.parts(text, true)
		return join(whole), whole
	}
	r.note("Its %s held what looks like a secret, which was left out. Pass that in args or env, as a credential.", place)
	r.foundIn(text, "", "its "+place)
	return join(r.parts(masked, true)), Text{{Text: text}}
}

// parts splits text at its references, which become variables if fixed and else credentials.
func (r *reader) parts(text string, fixed bool) (parts Text) {
	text = strings.ReplaceAll(text, "\x00", "")
	position := 0
	for _, match := range r.client.References().FindAllStringIndex(text, -1) {
		parts = appendPart(parts, Part{Text: text[position:match[0]]})
		for _, p := range r.resolve(text[match[0]:match[1]], fixed) {
			parts = appendPart(parts, p)
		}
		position = match[1]
	}
	return appendPart(parts, Part{Text: text[position:]})
}

// appendPart joins text with the text before it, and leaves out an empty part.
func appendPart(parts Text, p Part) Text {
	last := len(parts) - 1
	switch {
	case p == Part{}:
		return parts
	case p.IsText() && last >= 0 && parts[last].IsText():
		parts[last].Text += p.Text
		return parts
	}
	return append(parts, p)
}

// resolve returns what stands for one reference.
func (r *reader) resolve(reference string, fixed bool) Text {
	name, fallback := clientfile.ParseReference(reference)
	switch name {
	case "workspaceFolder", "workspaceRoot":
		return Text{{Text: r.root}}
	case "/", "pathSeparator":
		return Text{{Text: "/"}}
	case "userHome":
		name = "HOME"
	}
	isInArgument := r.launch.Words != nil
	if own, isOwn := r.launch.Env[name]; isOwn && isInArgument && reference == "${"+name+"}" {
		return own // the server expands it, from the env that its entry gives it
	}
	p := Part{Name: name, Fallback: fallback, Written: reference, Locked: fixed}
	if fixed {
		r.foundIn(fallback, "", "the default of "+name)
		p.expression = r.variable(name, fallback)
		return Text{p}
	}
	if fallback != "" {
		r.foundIn(fallback, name, "the default of "+name)
		r.note("Not carried over: the default of %s. A credential has none, so set the environment variable.", name)
	}
	p.expression = r.credential(name)
	return Text{p}
}

// byName returns the reference that a member makes by the bare name of an environment variable.
func (r *reader) byName(envName string) Text {
	return Text{{Name: envName, expression: r.credential(envName)}}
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
	name := r.variableNames.claim(strings.ToLower(envNameFor(id)), "_")
	r.variables = append(r.variables, variable{name: name, fallback: fallback, purpose: reference})
	return "var." + name
}
