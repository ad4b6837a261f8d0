// Package allow chooses among a server's tools, and writes their allow blocks into the configuration.
package allow

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/mcpctl/mcpctl/internal/clients/importer"
	"github.com/mcpctl/mcpctl/internal/model/definition"
	"github.com/mcpctl/mcpctl/internal/model/policy"
	"github.com/mcpctl/mcpctl/internal/text/glob"
	"github.com/mcpctl/mcpctl/internal/text/suggest"
	"github.com/mcpctl/mcpctl/state"
)

// A Standing says whether a tool can be given a block, or else why not.
type Standing string

// The standings.
const (
	Open      Standing = ""
	Allowed   Standing = "allowed already"
	Denied    Standing = "denied"
	Unnamable Standing = "no block can name it"
)

// A Tool is one that a server advertises.
type Tool struct {
	Name       string
	Definition state.Definition
	Hints      definition.Hints
	Standing   Standing
}

// Tools are the tools of one server, by name.
type Tools map[string]Tool

// Add takes in what one instance of the server advertises. A block holds for all, so the worst of their hints count.
func (all Tools) Add(catalog state.Definitions, allowlist state.Allowlist) {
	index := policy.New(allowlist)
	for name, d := range catalog {
		t := Tool{Name: name, Definition: d, Hints: definition.HintsOf(d), Standing: standing(name, index)}
		if other, seen := all[name]; seen {
			t.Hints.ReadOnly = t.Hints.ReadOnly && other.Hints.ReadOnly
			t.Hints.Destroys = t.Hints.Destroys || other.Hints.Destroys
			t.Hints.OpenWorld = t.Hints.OpenWorld || other.Hints.OpenWorld
		}
		all[name] = t
	}
}

func standing(name string, index *policy.Index) Standing {
	switch {
	case len(index.Denials(name)) > 0:
		return Denied
	case len(index.Blocks(name)) > 0:
		return Allowed
	case !importer.CanName(name):
		return Unnamable
	}
	return Open
}

// Sorted returns the tools in the order of their names.
func (all Tools) Sorted() (sorted []Tool) {
	for _, name := range slices.Sorted(maps.Keys(all)) {
		sorted = append(sorted, all[name])
	}
	return sorted
}

// Has reports whether each name or pattern matches a tool.
func (all Tools) Has(names []string) bool {
	known := slices.Collect(maps.Keys(all))
	isUnknown := func(name string) bool {
		return !slices.ContainsFunc(known, func(tool string) bool { return glob.Match(name, tool) })
	}
	return !slices.ContainsFunc(names, isUnknown)
}

// Choose returns the tools that names or patterns match. With readOnly it also returns all that say that they are
// read-only, or of those that a pattern matches only these.
func (all Tools) Choose(names []string, readOnly bool) ([]Tool, error) {
	if readOnly && !slices.ContainsFunc(names, glob.IsPattern) {
		names = append(slices.Clone(names), "*")
	}
	chosen := make(Tools)
	for _, name := range names {
		matched, err := all.match(name, readOnly)
		if err != nil {
			return nil, err
		}
		maps.Copy(chosen, matched)
	}
	return chosen.Sorted(), nil
}

func (all Tools) match(name string, readOnly bool) (Tools, error) {
	if !glob.IsPattern(name) {
		t, exists := all[name]
		switch {
		case !exists:
			return nil, fmt.Errorf("it has no tool %q.%s", name, suggest.Hint(name, maps.Keys(all)))
		case t.Standing == Denied:
			return nil, fmt.Errorf("its tool %q is denied, which no allow block overrides; take it out of deny first", name)
		case t.Standing == Unnamable:
			return nil, fmt.Errorf("no block can name its tool %q; write one with a pattern", name)
		}
		return Tools{name: t}, nil
	}
	matched := maps.Clone(all)
	maps.DeleteFunc(matched, func(_ string, t Tool) bool {
		return !glob.Match(name, t.Name) || readOnly && !t.isReadOnly()
	})
	switch {
	case len(matched) > 0:
		return matched, nil
	case !readOnly:
		return nil, fmt.Errorf("none of its tools matches %q", name)
	case name == "*":
		return nil, errors.New("none of its tools says that it is read-only, so name those that you want")
	}
	return nil, fmt.Errorf("none of its tools that match %q says that it is read-only", name)
}

func (t Tool) isReadOnly() bool { return !slices.ContainsFunc(t.Hints.Effects(), state.Effect.Mutates) }
