package plan

import (
	"cmp"
	"maps"
	"slices"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/definition"
	"github.com/mcpctl/mcpctl/internal/model/policy"
	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/state"
)

// Propose returns the lock that would approve what is declared and was observed.
// A server without an observation keeps its locked pins and catalog. Whatever is
// still equal keeps its locked text, so that it is not rewritten.
func Propose(
	config *state.Config, prior *state.Lock, observed map[string]state.Observation, targets Targets,
) *state.Lock {
	next := &state.Lock{Servers: make(map[string]*state.Server)}
	inspector := newInspector(prior)
	for _, address := range Servers(config, prior) {
		locked := prior.Servers[address]
		declared := config.Servers[address]
		whole, included := targets.included(address)
		_, excluded := about(targets.Exclude, address)
		switch {
		case !targets.Selects(address):
			set(next.Servers, address, locked, locked != nil)
			continue
		case declared == nil && !whole:
			next.Servers[address] = withTools(locked, new(state.Server), included) // they go with their server
			continue
		case declared == nil:
			continue
		}
		before := cmp.Or(locked, new(state.Server))
		observation, refreshed := observed[address]
		if !refreshed {
			observation = state.Observation{Pins: before.Pins, Catalog: before.Catalog}
		}
		r := reconciler{address, inspector, definition.ActiveIgnores(before.Allowlist, declared.Allowlist), false}
		after := r.server(declared, before, observation)
		if !whole {
			after = withTools(withLaunch(before, after), after, included)
		}
		next.Servers[address] = withTools(after, before, excluded)
	}
	return next
}

// A reconciler chooses between the locked and the observed definitions of one server.
type reconciler struct {
	address   string
	inspector *inspector
	ignores   *definition.Ignores
	same      bool // so far, nothing has drifted
}

// server returns locked itself if nothing has drifted.
func (r *reconciler) server(declared *state.Declared, locked *state.Server, o state.Observation) *state.Server {
	next := &state.Server{
		Launch: declared.Launch, Pins: o.Pins, Options: declared.Options, Allowlist: declared.Allowlist, Catalog: o.Catalog,
	}
	was, is := &locked.Catalog, &next.Catalog
	if !declared.Options.PinResources {
		is.Resources = nil
	}
	is.Instructions, r.same = r.definition(state.KindInstructions, "", was.Instructions, is.Instructions)
	for _, kind := range state.ListKinds() {
		*is.List(kind) = r.list(kind, *was.List(kind), *is.List(kind))
	}
	if definition.Equal(state.KindInfo, was.Info, is.Info) {
		is.Info = was.Info
	}
	next.Policies = policy.New(declared.Allowlist).Policies(is.Tools)

	unchanged := r.same && declared.Matches(locked) &&
		next.Pins.Equal(locked.Pins) &&
		maps.EqualFunc(next.Policies, locked.Policies, state.Policy.Equal) &&
		slices.Equal(is.Malformed, was.Malformed) &&
		exact.Equal(versionless(is.Info), versionless(was.Info))
	if unchanged {
		return locked
	}
	return next
}

func (r *reconciler) list(kind state.Kind, locked, observed state.Definitions) state.Definitions {
	names := slices.Collect(maps.Keys(observed))
	chosen, equal := make([]state.Definition, len(names)), make([]bool, len(names))
	rescue.Range(len(names), func(i int) {
		chosen[i], equal[i] = r.definition(kind, names[i], locked[names[i]], observed[names[i]])
	})
	next := make(state.Definitions, len(names))
	for i, name := range names {
		next[name] = chosen[i]
	}
	r.same = r.same && len(next) == len(locked) && !slices.Contains(equal, false)
	return next
}

// definition scans ignored text too. Where that brings a finding, the text is drift after all.
func (r *reconciler) definition(kind state.Kind, name string, locked, observed state.Definition) (
	next state.Definition, equal bool,
) {
	next, equal = r.ignores.Reconcile(kind, name, locked, observed)
	if r.ignores.Covers(kind, name) && !exact.SameText(next, observed) {
		scan := func(d state.Definition) (findings []Finding) {
			parsed := definition.Parse(d)
			report := collect(&findings, r.address, kind, name)
			r.inspector.inspectText(r.address, parsed, report)
			reportOrders(newOrders(nil, parsed), report)
			for i := range findings {
				findings[i].evidence = "" // it quotes the text, which is allowed to vary
			}
			return findings
		}
		if len(untold(scan(observed), scan(next))) > 0 {
			next = observed
			equal = false
		}
	}
	return next, equal
}

// versionless returns the part of a server's info that can drift.
func versionless(info state.Definition) *exact.Node {
	node := definition.Parse(info)
	if node.Get("version") == nil {
		return node
	}
	return node.With("version", nil)
}

// withLaunch returns s as it is started by from.
func withLaunch(s, from *state.Server) *state.Server {
	next := *s
	next.Launch = from.Launch
	next.Pins = from.Pins
	if next.Catalog.ProtocolVersion == "" {
		next.Catalog.ProtocolVersion = from.Catalog.ProtocolVersion
		next.Options = from.Options
	}
	return &next
}

// withTools returns s with some tools as they are in from: each one's
// definition, its policy, and the allow block with its exact name.
func withTools(s, from *state.Server, tools []string) *state.Server {
	if len(tools) == 0 || s == from {
		return s
	}
	next := *s
	next.Catalog.Tools = withKeys(s.Catalog.Tools, from.Catalog.Tools, tools)
	next.Policies = withKeys(s.Policies, from.Policies, tools)
	next.Allowlist.Allow = withKeys(s.Allowlist.Allow, from.Allowlist.Allow, tools)
	named := func(m state.Malformed) bool { return m.Kind == state.KindTool && slices.Contains(tools, m.Name) }
	next.Catalog.Malformed = slices.Concat(
		slices.DeleteFunc(slices.Clone(s.Catalog.Malformed), named),
		slices.DeleteFunc(slices.Clone(from.Catalog.Malformed), func(m state.Malformed) bool { return !named(m) }))
	slices.SortFunc(next.Catalog.Malformed, state.Malformed.Compare)
	return &next
}

func withKeys[M ~map[string]V, V any](m, from M, keys []string) M {
	next := make(M, len(m))
	maps.Copy(next, m)
	for _, key := range keys {
		value, present := from[key]
		set(next, key, value, present)
	}
	if len(next) == 0 {
		return nil
	}
	return next
}

func set[M ~map[string]V, V any](m M, key string, value V, present bool) {
	if present {
		m[key] = value
	} else {
		delete(m, key)
	}
}

func tree[T any](value T) *exact.Node { return definition.Parse(exact.Marshal(value)) }
