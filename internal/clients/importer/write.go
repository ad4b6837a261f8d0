package importer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/address"
	"github.com/mcpctl/mcpctl/internal/model/definition"
	"github.com/mcpctl/mcpctl/internal/model/policy"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/state"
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

func key(name string) string {
	if hclsyntax.ValidIdentifier(name) && address.IsName(name) && name != "for" && name != "null" {
		return name
	}
	return quote(name)
}

func quote(text string) string { return join([]piece{{text: strings.ReplaceAll(text, "\x00", "")}}) }

// join writes pieces as one expression in which text stays text.
func join(pieces []piece) string {
	if len(pieces) == 1 && pieces[0].expression != "" {
		return pieces[0].expression
	}
	var b strings.Builder
	for n, p := range pieces {
		for i, r := range p.text {
			rest := p.text[i+1:]
			if rest == "" && n+1 < len(pieces) {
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
				b.WriteString(hidden.Escape(string(r))) // whose escapes are HCL's too
			}
		}
		if p.expression != "" {
			b.WriteString("${" + p.expression + "}")
		}
	}
	return `"` + b.String() + `"`
}

func comment(text string) string { return "# " + hidden.Escape(text) + "\n" }

// HCL returns the formatted file.
func (im *Importer) HCL() []byte {
	var parts []string
	for _, v := range im.variables {
		b := block{header: "variable " + quote(v.name)}
		b.set("type", "string")
		b.set("description", quote("Stands for "+v.purpose))
		if v.fallback != "" {
			b.set("default", quote(v.fallback))
		}
		parts = append(parts, b.String())
	}
	for _, c := range im.credentials {
		b := block{header: "credential " + quote(c.label)}
		if b.set("env", quote(c.variable)); c.notSensitive {
			b.set("sensitive", "false")
		}
		parts = append(parts, b.String())
	}
	for _, s := range im.servers {
		parts = append(parts, s.String())
	}
	return hclwrite.Format([]byte(strings.Join(parts, "\n")))
}

func (s *server) String() string {
	var head, rules strings.Builder
	if s.origin != "" {
		head.WriteString(comment(s.origin))
	}
	for _, note := range s.notes {
		head.WriteString(comment(note))
	}
	for _, allow := range s.allows {
		rules.WriteString(allow.String())
	}
	if s.allows == nil {
		rules.WriteString(comment(`No tool can be called until it has a block such as allow "TOOL" {}.`))
		rules.WriteString(comment(fmt.Sprintf(`After "mcpctl apply", "mcpctl show %s --format hcl" prints them.`, s.name)))
	}
	sections := slices.DeleteFunc([]string{s.transport.String(), s.attributes.body(), rules.String()}, func(text string) bool { return text == "" })
	source := fmt.Sprintf("server %s {\n%s}\n", quote(s.name), strings.Join(sections, "\n"))
	if s.disabled {
		for line := range strings.Lines(string(hclwrite.Format([]byte(source)))) {
			head.WriteString(strings.TrimRight("# "+line, " \n") + "\n")
		}
		return head.String()
	}
	return head.String() + source
}

// AllowBlocks returns a block for each locked tool of a server, to paste and prune.
// The effects are those that are locked, or else those that the annotations suggest.
func AllowBlocks(s *state.Server) []byte {
	const longest = 100
	allowlist := policy.New(s.Allowlist)
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(s.Catalog.Tools)) {
		if strings.ContainsAny(name, "*\x00") {
			parts = append(parts, comment(fmt.Sprintf("The name of the tool %q would be read as a pattern.", name)))
			continue
		}
		tool := s.Catalog.Tools[name]
		effects := definition.HintsOf(tool).Effects()
		if locked, allowed := s.Policies[name]; allowed && allowlist.DeclaresEffects(name) {
			effects = locked.Effects
		}
		b := block{header: "allow " + quote(name)}
		b.set("effects", cmp.Or(quotedList(effects), "[]"))

		summary, _, _ := strings.Cut(strings.Join(strings.Fields(exact.Shallow(tool).Get("description").Text()), " "), ". ")
		if runes := []rune(summary); len(runes) > longest {
			summary = string(runes[:longest]) + "…"
		}
		if summary != "" {
			summary = comment(summary)
		}
		parts = append(parts, summary+b.String())
	}
	return hclwrite.Format([]byte(strings.Join(parts, "\n")))
}

// Starter is the configuration for a project that has no servers yet.
const Starter = `# Declare each MCP server here. "mcpctl plan" then shows what it advertises,
# and "mcpctl apply" locks that. Only tools with an allow block can be called.

# server "files" {
#   stdio {
#     command     = "npx"
#     args        = ["-y", "@modelcontextprotocol/server-filesystem", "."]
#     inherit_env = ["@standard"]
#   }
#
#   allow "read_text_file" {
#     effects = ["filesystem-read"]
#   }
# }

# credential "wiki" {
#   env = "WIKI_TOKEN"
# }
#
# server "wiki" {
#   http {
#     url          = "https://wiki.example.com/mcp"
#     bearer_token = credential.wiki
#   }
#
#   allow "search" {
#     effects = ["network-read"]
#   }
# }
`
