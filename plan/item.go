package plan

import (
	"maps"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/definition"
	"github.com/mcpctl/mcpctl/state"
)

// An item is one part of a catalog that differs. A malformed one is the array of its digests.
type item struct {
	*serverDiff
	kind             state.Kind
	name, formerName string
	before, after    state.Definition
	malformed        bool
}

// itemsOf returns the items of a kind by name, with the malformed ones.
func itemsOf(c *state.Catalog, kind state.Kind) state.Definitions {
	items := state.Definitions{}
	switch kind {
	case state.KindInfo:
		set(items, "", versionless(c.Info).JSON(), c.Info != nil)
	case state.KindInstructions:
		set(items, "", c.Instructions, c.Instructions != nil)
	default:
		items = *c.List(kind)
	}
	if malformed := malformedOf(c, kind); len(malformed) > 0 {
		digests := make(state.Definitions)
		for name, entries := range malformed {
			digests[name] = exact.Marshal(entries)
		}
		return withKeys(items, digests, slices.Collect(maps.Keys(digests)))
	}
	return items
}

func malformedOf(c *state.Catalog, kind state.Kind) map[string][]state.Malformed {
	byName := make(map[string][]state.Malformed)
	for _, m := range c.Malformed {
		if m.Kind == kind {
			byName[m.Name] = append(byName[m.Name], m)
		}
	}
	return byName
}

// items returns the parts of the catalog that differ.
func (s *serverDiff) items() (items []item) {
	for _, kind := range append([]state.Kind{state.KindInstructions, state.KindInfo}, state.ListKinds()...) {
		before, after := itemsOf(&s.before.Catalog, kind), itemsOf(&s.after.Catalog, kind)
		wasMalformed, isMalformed := malformedOf(&s.before.Catalog, kind), malformedOf(&s.after.Catalog, kind)
		for _, name := range union(before, after) {
			if before[name] != nil && after[name] != nil && definition.Equal(kind, before[name], after[name]) {
				continue
			}
			items = append(items, item{
				serverDiff: s,
				kind:       kind,
				name:       name,
				formerName: name,
				before:     before[name],
				after:      after[name],
				malformed:  wasMalformed[name] != nil || isMalformed[name] != nil,
			})
		}
	}
	return withRenames(items)
}

// change returns the change of an item, and the findings that come with it.
func (it item) change(old, now *inspector) (Change, []Finding) {
	c := Change{Server: it.address, Kind: it.kind, Name: it.name, Action: Update}
	before, after := parse(it.before), parse(it.after)
	if before == nil {
		c.Action = Create
	} else if after == nil {
		c.Action = Delete
	}

	var wasAllowed bool
	if it.kind == state.KindTool {
		policy, allowed := it.serverDiff.after.Policies[it.name]
		_, wasAllowed = it.serverDiff.before.Policies[it.formerName]
		c.Allowed = allowed || wasAllowed
		c.Blocking = c.Allowed
		if it.formerName != it.name {
			c.RenamedFrom = it.formerName
		}
		if allowed && (before == nil || c.RenamedFrom != "") {
			c.Policy = &policy
		}
	}

	if it.malformed {
		c.Details = []Detail{malformedChanged.detail("", before, after)}
		c.Details[0].Breaking = before.Kind() == '{' // only a well-formed tool could be called
	} else {
		c.Details = compareDefinitions(it.kind, before, after)
	}
	if after == nil {
		return c, nil
	}
	// Compiling is the costly check, and rewording cannot break a schema.
	schemas := slices.DeleteFunc(schemaMembers(), func(member string) bool {
		return c.Allowed == wasAllowed && !slices.ContainsFunc(c.Details, func(d Detail) bool {
			return d.Rule != textChanged.ID && (d.Path == "" || strings.HasPrefix(d.Path, "/"+member))
		})
	})
	return c, brought(now.item(it.address, it.kind, it.name, after, schemas...), func() []Finding {
		if before == nil || c.Allowed && !wasAllowed {
			return nil
		}
		return old.item(it.address, it.kind, it.formerName, before, schemas...)
	})
}

// brought returns the findings that the earlier lock did not have.
func brought(findings []Finding, earlier func() []Finding) []Finding {
	if len(findings) == 0 {
		return nil
	}
	known := make(map[Finding]bool)
	for _, f := range earlier() {
		known[f] = true
	}
	return slices.DeleteFunc(findings, func(f Finding) bool { return known[f] })
}
