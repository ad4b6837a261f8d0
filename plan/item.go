package plan

import (
	"maps"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/definition"
	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/state"
)

// An item is one part of a catalog that differs, or that is newly served. A malformed one is the array of its digests.
type item struct {
	server           *serverDiff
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
		for _, name := range differing(kind, before, after) {
			items = append(items, item{
				server:     s,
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

// differing returns, sorted, the names that do not have equal definitions on both sides.
func differing(kind state.Kind, before, after state.Definitions) (names []string) {
	all := union(before, after)
	equal := make([]bool, len(all))
	rescue.Range(len(all), func(i int) {
		was, is := before[all[i]], after[all[i]]
		equal[i] = was != nil && is != nil && definition.Equal(kind, was, is)
	})
	for i, name := range all {
		if !equal[i] {
			names = append(names, name)
		}
	}
	return names
}

// A review is what a plan remarks on one item.
type review struct {
	findings   []Finding
	highlights []Highlight
}

// compare returns the change of an item, and a review of what is new in it.
func (it item) compare(old, now *inspector) (Change, review) {
	before, after := definition.Parse(it.before), definition.Parse(it.after)
	c := it.change(before, after)
	h := newHighlighter(it.server.address, it.kind, it.name, c.Allowed || it.kind == state.KindInstructions)
	// A server that goes takes its tools with it, and says so itself.
	if it.kind == state.KindTool && before != nil && !it.server.isDeleted {
		h.breaks(c.Details)
	}
	if after == nil {
		return c, review{highlights: h.all}
	}

	// All of a tool is new to the model once it is allowed.
	known := before
	if c.Allowed && !it.wasAllowed() {
		known = nil
	}
	findings := append(it.findings(&c, known, after, old, now), it.orders(h, known, after)...)

	// A rename is matched by likeness, which is no reason to pass over what the tool can do.
	if c.RenamedFrom != "" {
		known = nil
	}
	if it.kind == state.KindTool {
		h.abilities(known, after, c.Details)
	}
	return c, review{findings, h.all}
}

// reread repeats what was found in an item when it was locked, now that a model can see it.
func (it item) reread(now *inspector) review {
	locked := definition.Parse(it.after)
	h := newHighlighter(it.server.address, it.kind, it.name, true)
	findings := now.item(it.server.address, it.kind, it.name, locked, schemaMembers()...)
	findings = append(findings, it.orders(h, nil, locked)...)
	if it.kind == state.KindTool {
		h.abilities(nil, locked, nil)
	}
	return review{findings, h.all}
}

// orders highlights those of after that known does not have, and returns their findings.
func (it item) orders(h *highlighter, known, after *exact.Node) (findings []Finding) {
	orders := newOrders(known, after)
	h.orders(orders)
	reportOrders(orders, collect(&findings, it.server.address, it.kind, it.name))
	return findings
}

func (it item) wasAllowed() bool { return serves(it.server.before, it.kind, it.formerName) }

func (it item) change(before, after *exact.Node) Change {
	c := Change{Server: it.server.address, Kind: it.kind, Name: it.name, Action: Update}
	if before == nil {
		c.Action = Create
	} else if after == nil {
		c.Action = Delete
	}

	c.Allowed = serves(it.server.after, it.kind, it.name) || it.wasAllowed()
	c.Blocking = c.Allowed
	if it.kind == state.KindTool {
		policy, allowed := it.server.after.Policies[it.name]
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
	return c
}

// findings returns those of after that known, which may be nil, did not have.
func (it item) findings(c *Change, known, after *exact.Node, old, now *inspector) []Finding {
	// Compiling is the costly check, and rewording cannot break a schema.
	schemas := slices.DeleteFunc(schemaMembers(), func(member string) bool {
		return c.Allowed == it.wasAllowed() && !slices.ContainsFunc(c.Details, func(d Detail) bool {
			return d.Rule != textChanged.ID && (d.Path == "" || strings.HasPrefix(d.Path, "/"+member))
		})
	})
	return brought(now.item(it.server.address, it.kind, it.name, after, schemas...), func() []Finding {
		if known == nil {
			return nil
		}
		return old.item(it.server.address, it.kind, it.formerName, known, schemas...)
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
