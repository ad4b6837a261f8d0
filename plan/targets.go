package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/model/address"
	"github.com/mcpctl/mcpctl/internal/text/suggest"
	"github.com/mcpctl/mcpctl/state"
)

// Targets limit a plan. Each is SERVER, SERVER.KEY, or either with /TOOL.
// The zero value takes in everything.
type Targets struct {
	Include []string `json:"include,omitempty"`
	Exclude []string `json:"exclude,omitempty"`
}

// about returns whether the addresses name the whole of a server, and which of its tools they name.
func about(addresses []string, server string) (whole bool, tools []string) {
	for _, target := range addresses {
		selector, tool, isTool := strings.Cut(target, "/")
		switch {
		case !address.Selects(selector, server):
		case isTool:
			tools = append(tools, tool)
		default:
			whole = true
		}
	}
	return whole, tools
}

// Selects reports whether any part of a server is in the plan.
func (t Targets) Selects(server string) bool {
	excluded, _ := about(t.Exclude, server)
	whole, tools := t.included(server)
	return !excluded && (whole || tools != nil)
}

// SelectsTool reports whether one tool of a server is in the plan.
func (t Targets) SelectsTool(server, tool string) bool {
	whole, included := t.included(server)
	_, excluded := about(t.Exclude, server)
	return t.Selects(server) && (whole || slices.Contains(included, tool)) && !slices.Contains(excluded, tool)
}

func (t Targets) included(server string) (whole bool, tools []string) {
	whole, tools = about(t.Include, server)
	return whole || len(t.Include) == 0, tools
}

// Servers returns the addresses that are declared or locked, sorted.
func Servers(config *state.Config, lock *state.Lock) []string {
	return union(config.Servers, lock.Servers)
}

// Check returns an error if a target names no server that is declared or locked.
func (t Targets) Check(config *state.Config, lock *state.Lock) error {
	servers := Servers(config, lock)
	for _, target := range slices.Concat(t.Include, t.Exclude) {
		selector, _, _ := strings.Cut(target, "/")
		if !slices.ContainsFunc(servers, func(server string) bool { return address.Selects(selector, server) }) {
			return fmt.Errorf("there is no server %q.%s", selector, suggest.Hint(selector, slices.Values(servers)))
		}
	}
	return nil
}

// CheckTools returns an error if a target names a tool of server that none of the catalogs has.
func (t Targets) CheckTools(server string, catalogs ...state.Catalog) error {
	_, tools := about(slices.Concat(t.Include, t.Exclude), server)
	if len(tools) == 0 {
		return nil
	}
	known := make(map[string]bool)
	for _, catalog := range catalogs {
		for name := range itemsOf(&catalog, state.KindTool) {
			known[name] = true
		}
	}
	for _, tool := range tools {
		if !known[tool] {
			return fmt.Errorf("server %s has no tool %q.%s", server, tool, suggest.Hint(tool, maps.Keys(known)))
		}
	}
	return nil
}

// Skipped names what the targets leave as it is locked.
func (t Targets) Skipped(servers []string) []string {
	var skipped []string
	for _, server := range servers {
		whole, _ := t.included(server)
		_, tools := about(t.Exclude, server)
		switch {
		case !t.Selects(server):
			skipped = append(skipped, server)
		case !whole:
			skipped = append(skipped, "the rest of "+server)
		default:
			for _, tool := range tools {
				skipped = append(skipped, server+"/"+tool)
			}
		}
	}
	return skipped
}

func union[A, B any](a map[string]A, b map[string]B) []string {
	keys := slices.AppendSeq(make([]string, 0, len(a)), maps.Keys(a))
	for key := range b {
		if _, both := a[key]; !both {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}
