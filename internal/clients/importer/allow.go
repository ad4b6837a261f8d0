package importer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/definition"
	"github.com/mcpctl/mcpctl/internal/model/policy"
	"github.com/mcpctl/mcpctl/internal/text/glob"
	"github.com/mcpctl/mcpctl/state"
)

// AllowBlocks returns a block for each locked tool of a server, to paste and prune.
// The effects are those that are locked, or else those that the annotations suggest.
func AllowBlocks(s *state.Server) []byte {
	allowlist := policy.New(s.Allowlist)
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(s.Catalog.Tools)) {
		if !CanName(name) {
			parts = append(parts, comment(fmt.Sprintf("No block can name the tool %q. Write one with a pattern.", name)))
			continue
		}
		tool := s.Catalog.Tools[name]
		effects := definition.HintsOf(tool).Effects()
		if locked, allowed := s.Policies[name]; allowed && allowlist.DeclaresEffects(name) {
			effects = locked.Effects
		}
		parts = append(parts, AllowBlock(name, tool, effects))
	}
	return []byte(strings.Join(parts, "\n"))
}

// CanName reports whether a tool's name can be the label of a block that allows it, and no other.
func CanName(tool string) bool {
	return tool != "" && !glob.IsPattern(tool) && !strings.Contains(tool, "\x00")
}

// AllowBlock returns the block for one tool, under a comment with the start of its description.
func AllowBlock(name string, tool state.Definition, effects []state.Effect) string {
	b := block{header: "allow " + quote(name)}
	b.set("effects", cmp.Or(quotedList(effects), "[]"))
	source := b.String()
	if summary := Summary(tool, 100); summary != "" {
		source = comment(summary) + source
	}
	return string(hclwrite.Format([]byte(source)))
}

// Summary returns the first sentence of a tool's description, cut to a number of characters. It is not escaped.
func Summary(tool state.Definition, longest int) string {
	description := exact.Shallow(tool).Get("description").Text()
	sentence, _, _ := strings.Cut(strings.Join(strings.Fields(description), " "), ". ")
	if runes := []rune(sentence); len(runes) > longest {
		return string(runes[:longest]) + "…"
	}
	return sentence
}
