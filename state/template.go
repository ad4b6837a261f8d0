package state

import "strings"

// A Template is text that may refer to credentials, as ${env:NAME}.
// A literal $ is doubled wherever it could be taken for a reference.
type Template string

// A Part is a piece of a [Template]: literal text, or a reference to a variable.
type Part struct {
	Text     string
	Variable string
}

const referenceStart = "${env:"

// Reference returns how a credential is shown in place of its value.
func Reference(variable string) string { return referenceStart + variable + "}" }

// IsVariable reports whether s is the name of an environment variable.
func IsVariable(s string) bool { return IsName(s) && !strings.Contains(s, "-") && s[0] > '9' }

// NewTemplate joins parts.
func NewTemplate(parts ...Part) Template {
	var b strings.Builder
	literal := ""
	flush := func(next byte) {
		for i := range len(literal) {
			following := next
			if i+1 < len(literal) {
				following = literal[i+1]
			}
			if b.WriteByte(literal[i]); literal[i] == '$' && (following == '$' || following == '{') {
				b.WriteByte('$')
			}
		}
		literal = ""
	}
	for _, part := range parts {
		if literal += part.Text; part.Variable != "" {
			flush('$')
			b.WriteString(Reference(part.Variable))
		}
	}
	flush(0)
	return Template(b.String())
}

// Parts splits t into literal text and references.
func (t Template) Parts() []Part {
	var parts []Part
	var literal strings.Builder
	flush := func() {
		if literal.Len() > 0 {
			parts = append(parts, Part{Text: literal.String()})
			literal.Reset()
		}
	}
	for rest := string(t); rest != ""; {
		if after, ok := strings.CutPrefix(rest, referenceStart); ok {
			if name, after, closed := strings.Cut(after, "}"); closed && IsVariable(name) {
				flush()
				parts, rest = append(parts, Part{Variable: name}), after
				continue
			}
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

// Expand returns the text of t with each reference replaced by value's result.
func (t Template) Expand(value func(variable string) string) string {
	var b strings.Builder
	for _, part := range t.Parts() {
		if b.WriteString(part.Text); part.Variable != "" {
			b.WriteString(value(part.Variable))
		}
	}
	return b.String()
}

// Literal returns the text of a template that has no reference.
func (t Template) Literal() (text string, ok bool) {
	ok = true
	text = t.Expand(func(string) string { ok = false; return "" })
	return text, ok
}
