package state

import (
	"regexp"
	"slices"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// An Ignore lets the parts of one string that match a pattern vary.
type Ignore struct {
	Tool    string `json:"tool,omitempty"` // a name or pattern; empty for the server's instructions
	Path    string `json:"path,omitempty"` // a JSON pointer into the tool
	Pattern string `json:"pattern"`
	Reason  string `json:"reason,omitempty"`
}

// Ignores are the ignore rules that are in effect for a server.
type Ignores []Ignore

// ActiveIgnores returns the rules that are both locked and still declared. A new
// rule waits until it is locked, so it cannot hide the change that it arrives with.
func ActiveIgnores(locked, declared Rules) Ignores {
	return slices.DeleteFunc(slices.Clone(locked.Ignore), func(rule Ignore) bool {
		return !slices.ContainsFunc(declared.Ignore, func(other Ignore) bool {
			other.Reason = rule.Reason
			return other == rule
		})
	})
}

// Reconcile returns the definition to lock, given the locked and the observed one:
// the locked one itself if nothing differs that counts. Otherwise it is the observed
// one, with the locked wording wherever only ignored parts differ.
func (rules Ignores) Reconcile(kind Kind, name string, locked, observed Definition) (next Definition, equal bool) {
	if locked == nil || observed == nil {
		return observed, locked == nil && observed == nil
	}
	var applicable Ignores
	for _, rule := range rules {
		if kind == KindInstructions && rule.Tool == "" || kind == KindTool && rule.Tool != "" && Match(rule.Tool, name) {
			applicable = append(applicable, rule)
		}
	}
	if applicable != nil && !exact.SameText(locked, observed) {
		observed = applicable.restore(locked.tree(), observed.tree()).JSON()
	}
	if Equal(kind, locked, observed) {
		return locked, true
	}
	return observed, false
}

func (rules Ignores) restore(locked, observed *exact.Node) *exact.Node {
	for _, rule := range rules {
		before, after := locked.At(rule.Path), observed.At(rule.Path)
		if before.Kind() == '"' && after.Kind() == '"' && slices.Equal(rules.fixed(rule.Path, before), rules.fixed(rule.Path, after)) {
			observed = observed.Replace(after, before)
		}
	}
	return observed
}

// fixed returns the pieces of text that no rule for path matches, with the
// pattern that matched between each two.
func (rules Ignores) fixed(path string, text *exact.Node) []string {
	pieces := []string{text.Text()}
	for _, rule := range rules {
		pattern, err := regexp.Compile(rule.Pattern)
		if rule.Path != path || err != nil {
			continue
		}
		var split []string
		for i, piece := range pieces {
			start := 0
			for _, match := range pattern.FindAllStringIndex(piece, -1) {
				if i%2 == 0 && match[0] < match[1] {
					split, start = append(split, piece[start:match[0]], rule.Pattern), match[1]
				}
			}
			split = append(split, piece[start:])
		}
		pieces = split
	}
	return pieces
}
