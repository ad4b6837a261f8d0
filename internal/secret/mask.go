package secret

import (
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/text/lazy"
)

// Mask returns value without the parts that [Find] reports.
func Mask(name, value string) string { return MaskSpans(value, Find(name, value)) }

// MaskSpans returns value without the given parts, which are in order.
func MaskSpans(value string, spans []Span) string {
	var b strings.Builder
	position := 0
	for _, span := range spans {
		b.WriteString(value[position:span.Start] + Masked)
		position = span.End
	}
	return b.String() + value[position:]
}

// sourceValue matches an attribute or a flag that may name a secret, and then its value.
var sourceValue = lazy.Regexp(`(?i)((?:bearer|toke?n|secret|pass|pwd|auth|key)[\w-]*"?\s*[=:]\s*|` +
	`"--?[\w-]*(?:toke?n|secret|pass|key)[\w-]*",\s*)` +
	`("(?:\\.|[^"\\])+"?|[\w.-]+\(?)`)

// MaskSource is [Mask] for a line of HCL, which may be broken. A part of a
// name is enough there: the name may be the very thing that is misspelt.
func MaskSource(line string) string {
	return Mask("", sourceValue().ReplaceAllStringFunc(line, func(match string) string {
		groups := sourceValue().FindStringSubmatch(match)
		name, value := groups[1], groups[2]
		root, _, dotted := strings.Cut(value, ".")
		isReference := dotted && slices.Contains([]string{"credential", "var", "local", "each"}, root)
		isCall := strings.HasSuffix(value, "(") && value[0] != '"'
		if isReference || isCall || strings.Contains(match, "${") {
			return match
		}
		return name + Masked
	}))
}
