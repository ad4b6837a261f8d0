package definition

import (
	"maps"
	"regexp"
	"slices"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/text/glob"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/state"
)

// Ignores are the ignore blocks that are in effect for a server.
type Ignores struct {
	byTool map[string][]ignore // "" is the instructions
	tools  *glob.Set
}

type ignore struct {
	path    string
	pattern *regexp.Regexp
}

// CommonIgnores returns the blocks of a that b has too, whatever their reasons.
func CommonIgnores(a, b []state.Ignore) []state.Ignore {
	inB := make(map[state.Ignore]bool, len(b))
	for _, block := range b {
		block.Reason = ""
		inB[block] = true
	}
	return slices.DeleteFunc(slices.Clone(a), func(block state.Ignore) bool {
		block.Reason = ""
		return !inB[block]
	})
}

// ActiveIgnores returns the blocks that are both locked and still declared.
// A new one waits until it is locked, so it cannot hide the change that it arrives with.
func ActiveIgnores(locked, declared state.Allowlist) *Ignores {
	byTool := make(map[string][]ignore)
	for _, block := range CommonIgnores(locked.Ignore, declared.Ignore) {
		if pattern, err := regexp.Compile(block.Pattern); err == nil {
			byTool[block.Tool] = append(byTool[block.Tool], ignore{block.Path, pattern})
		}
	}
	return &Ignores{byTool: byTool, tools: glob.NewSet(maps.Keys(byTool))}
}

// Reconcile returns the definition to lock, given the locked and the observed one: the locked one itself if
// nothing differs that counts. Otherwise it is the observed one, with the locked wording wherever only ignored
// parts differ.
func (ig *Ignores) Reconcile(kind state.Kind, name string, locked, observed state.Definition) (
	next state.Definition, equal bool,
) {
	if locked == nil || observed == nil {
		return observed, locked == nil && observed == nil
	}
	if patterns := ig.patterns(kind, name); len(patterns) > 0 && !exact.SameText(locked, observed) {
		observed = restore(Parse(locked), Parse(observed), patterns).JSON()
	}
	if Equal(kind, locked, observed) {
		return locked, true
	}
	return observed, false
}

// Covers reports whether any block applies to a definition.
func (ig *Ignores) Covers(kind state.Kind, name string) bool { return len(ig.patterns(kind, name)) > 0 }

// patterns returns those that apply to a definition, by the path of their string.
func (ig *Ignores) patterns(kind state.Kind, name string) map[string][]*regexp.Regexp {
	if len(ig.byTool) == 0 || kind != state.KindTool && kind != state.KindInstructions {
		return nil
	}
	tools := []string{""}
	if kind == state.KindTool {
		tools = ig.tools.Matching(name)
	}
	byPath := make(map[string][]*regexp.Regexp)
	for _, tool := range tools {
		for _, block := range ig.byTool[tool] {
			byPath[block.path] = append(byPath[block.path], block.pattern)
		}
	}
	return byPath
}

func restore(locked, observed *exact.Node, patterns map[string][]*regexp.Regexp) *exact.Node {
	wording := make(map[*exact.Node]*exact.Node)
	for path, varying := range patterns {
		before, after := locked.At(path), observed.At(path)
		if before.Kind() == '"' && after.Kind() == '"' && variesOnly(before.Text(), after.Text(), varying) {
			wording[after] = before
		}
	}
	return substitute(observed, wording)
}

// variesOnly reports whether two texts differ only where the patterns match. No pattern covers text that hides.
func variesOnly(before, after string, patterns []*regexp.Regexp) bool {
	return slices.Equal(hidden.Scan(before), hidden.Scan(after)) &&
		slices.Equal(fixedPieces(before, patterns), fixedPieces(after, patterns))
}

// fixedPieces returns the pieces of text that no pattern matches, with the pattern that matched between each two.
func fixedPieces(text string, patterns []*regexp.Regexp) []string {
	pieces := []string{text}
	for _, pattern := range patterns {
		var next []string
		for i, piece := range pieces {
			if i%2 == 1 {
				next = append(next, piece)
			} else {
				next = appendSplit(next, piece, pattern)
			}
		}
		pieces = next
	}
	return pieces
}

func appendSplit(pieces []string, text string, pattern *regexp.Regexp) []string {
	start := 0
	for _, match := range pattern.FindAllStringIndex(text, -1) {
		if match[0] < match[1] {
			pieces = append(pieces, text[start:match[0]], pattern.String())
			start = match[1]
		}
	}
	return append(pieces, text[start:])
}

// substitute returns n with each node that is a key of values replaced, in one pass.
func substitute(n *exact.Node, values map[*exact.Node]*exact.Node) *exact.Node {
	if value, replaced := values[n]; replaced {
		return value.Named(n.Name)
	}
	children := make([]*exact.Node, len(n.Children))
	for i, child := range n.Children {
		children[i] = substitute(child, values)
	}
	switch {
	case slices.Equal(children, n.Children):
		return n
	case n.Kind() == '[':
		return exact.Array(children...).Named(n.Name)
	}
	return exact.Object(children...).Named(n.Name)
}
