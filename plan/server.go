package plan

import (
	"cmp"
	"slices"

	"github.com/mcpctl/mcpctl/internal/model/definition"
	"github.com/mcpctl/mcpctl/internal/model/policy"
	"github.com/mcpctl/mcpctl/state"
)

// A serverDiff compares two entries for one address. One that is absent is empty.
type serverDiff struct {
	address              string
	before, after        *state.Server
	isCreated, isDeleted bool
}

func newServerDiff(address string, before, after *state.Server) *serverDiff {
	return &serverDiff{
		address: address, before: cmp.Or(before, new(state.Server)), after: cmp.Or(after, new(state.Server)),
		isCreated: before == nil, isDeleted: after == nil,
	}
}

func (s *serverDiff) context() Context {
	before, after := &s.before.Catalog, &s.after.Catalog
	return Context{s.address, before.Version(), after.Version(), before.ProtocolVersion, after.ProtocolVersion}
}

// findings returns those that the change brings, apart from the ones in definitions.
func (s *serverDiff) findings(items []item, old, now *inspector) []Finding {
	escapes := s.escapes(items)
	others := brought(now.server(s.address), func() []Finding { return old.server(s.address) })
	replaced := replacement(s.address, s.before.Pins.Package, s.after.Pins.Package)
	return slices.Concat(escapes, untold(others, escapes), replaced)
}

// newlyServed returns the items that are unchanged, and that a model can now see.
func (s *serverDiff) newlyServed() (items []item) {
	for _, kind := range state.ListKinds() {
		before, after := *s.before.Catalog.List(kind), *s.after.Catalog.List(kind)
		var names []string
		for name := range after {
			if before[name] != nil && serves(s.after, kind, name) && !serves(s.before, kind, name) {
				names = append(names, name)
			}
		}
		slices.Sort(names)
		for _, name := range names {
			if definition.Equal(kind, before[name], after[name]) {
				items = append(items, item{server: s, kind: kind, name: name, after: after[name]})
			}
		}
	}
	return items
}

// serves reports whether a server's entry lets a model see an item.
func serves(s *state.Server, kind state.Kind, name string) bool {
	if kind == state.KindTool {
		_, allowed := s.Policies[name]
		return allowed
	}
	return policy.Offers(s.Allowlist, kind, name) && (*s.Catalog.List(kind))[name] != nil
}
