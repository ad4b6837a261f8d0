package importer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
)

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
		b.set("env", quote(c.envName))
		if c.notSensitive {
			b.set("sensitive", "false")
		}
		parts = append(parts, b.String())
	}
	for _, s := range im.servers {
		parts = append(parts, s.String())
	}
	return hclwrite.Format([]byte(strings.Join(parts, "\n")))
}

// String returns the server's block, under its origin and its notes.
func (s *server) String() string {
	var head, allows strings.Builder
	if s.origin != "" {
		head.WriteString(comment(s.origin))
	}
	for _, note := range s.notes {
		head.WriteString(comment(note))
	}
	for _, allow := range s.allows {
		allows.WriteString(allow.String())
	}
	if s.allows == nil {
		allows.WriteString(comment(Placeholder(s.name)))
	}
	sections := []string{s.transport.String(), s.attributes.body(), allows.String()}
	sections = slices.DeleteFunc(sections, isBlank)
	source := fmt.Sprintf("server %s {\n%s}\n", quote(s.name), strings.Join(sections, "\n"))
	if s.disabled {
		for line := range strings.Lines(string(hclwrite.Format([]byte(source)))) {
			head.WriteString(strings.TrimRight("# "+line, " \n") + "\n")
		}
		return head.String()
	}
	return head.String() + source
}

// Placeholder is the comment that stands where a server's allow blocks will.
func Placeholder(server string) string {
	return `No tool can be called yet. "mcpctl allow ` + server + `" lists them, and writes their blocks here.`
}

// Starter is the configuration for a project that has no servers yet.
const Starter = `# Declare each MCP server here. "mcpctl allow SERVER" then lists its tools and
# writes their allow blocks, and "mcpctl apply" locks them. No other tool can be called.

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
