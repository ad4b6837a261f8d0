package importer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/mcpctl/mcpctl/internal/model/address"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
)

// A block is HCL source. The formatter lays it out.
type block struct {
	header     string
	attributes []attribute
	blocks     []block
}

type attribute struct{ name, value string }

// set replaces an attribute of the same name, and leaves out an empty value.
func (b *block) set(name, value string) {
	b.attributes = slices.DeleteFunc(b.attributes, func(a attribute) bool { return a.name == name })
	if value != "" {
		b.attributes = append(b.attributes, attribute{name, value})
	}
}

func (b *block) has(name string) bool {
	return slices.ContainsFunc(b.attributes, func(a attribute) bool { return a.name == name })
}

func (b *block) body() string {
	var text strings.Builder
	for _, a := range b.attributes {
		text.WriteString(a.name + " = " + a.value + "\n")
	}
	for _, nested := range b.blocks {
		text.WriteString("\n" + nested.String())
	}
	return text.String()
}

func (b *block) String() string {
	if b.body() == "" {
		return b.header + " {}\n"
	}
	return b.header + " {\n" + b.body() + "}\n"
}

// object writes the attributes as an object's members.
func (b *block) object() string {
	if len(b.attributes) == 0 {
		return ""
	}
	return "{\n" + b.body() + "}"
}

// list writes a tuple, or "" for no elements, which [block.set] leaves out.
func list(elements []string) string {
	const longest = 90
	if len(elements) == 0 {
		return ""
	}
	if line := strings.Join(elements, ", "); len(line) <= longest {
		return "[" + line + "]"
	}
	return "[\n" + strings.Join(elements, ",\n") + ",\n]"
}

func quotedList[S ~string](texts []S) string {
	var elements []string
	for _, text := range texts {
		elements = append(elements, quote(string(text)))
	}
	return list(elements)
}

// key writes the name of an object's member, in quotes where HCL needs them.
func key(name string) string {
	if hclsyntax.ValidIdentifier(name) && address.IsName(name) && name != "for" && name != "null" {
		return name
	}
	return quote(name)
}

func quote(text string) string { return join([]Part{{Text: strings.ReplaceAll(text, "\x00", "")}}) }

// join writes parts as one expression in which text stays text.
func join(parts Text) string {
	if len(parts) == 1 && parts[0].expression != "" {
		return parts[0].expression
	}
	var b strings.Builder
	for n, p := range parts {
		for i, r := range p.Text {
			rest := p.Text[i+1:]
			if rest == "" && n+1 < len(parts) {
				rest = "$" // whatever follows must not join with this
			}
			switch {
			case r == '"' || r == '\\':
				b.WriteString(`\` + string(r))
			case (r == '$' || r == '%') && strings.HasPrefix(rest, "{"):
				b.WriteString(string(r) + string(r))
			case (r == '$' || r == '%') && (strings.HasPrefix(rest, "$") || strings.HasPrefix(rest, "%")):
				fmt.Fprintf(&b, `\u%04x`, r)
			default:
				b.WriteRune(r)
			}
		}
		if p.expression != "" {
			b.WriteString("${" + p.expression + "}")
		}
	}
	return `"` + hidden.Escape(b.String()) + `"`
}

func comment(text string) string { return "# " + hidden.Escape(text) + "\n" }
