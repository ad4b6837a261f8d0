package plan

import (
	"cmp"
	"maps"
	"slices"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/definition"
	"github.com/mcpctl/mcpctl/internal/model/policy"
	"github.com/mcpctl/mcpctl/state"
)

// Propose returns the lock that would approve what is declared and was observed.
// A server without an observation keeps its locked pins and catalog. Whatever is
// still equal keeps its locked text, so that it is not rewritten.
func Propose(config *state.Config, prior *state.Lock, observed map[string]state.Observation, targets Targets) *state.Lock {
	next := &state.Lock{Servers: make(map[string]*state.Server)}
	for _, address := range Servers(config, prior) {
		locked, declared := prior.Servers[address], config.Servers[address]
		whole, included := targets.included(address)
		_, excluded := about(targets.Exclude, address)
		switch {
		case !targets.Selects(address), declared == nil && !whole:
			set(next.Servers, address, locked, locked != nil)
			continue
		case declared == nil:
			continue
		}
		before := cmp.Or(locked, new(state.Server))
		observation, refreshed := observed[address]
		if !refreshed {
			observation = state.Observation{Pins: before.Pins, Catalog: before.Catalog}
		}
		after := proposeServer(declared, before, observation)
		if !whole {
			after = withTools(withLaunch(before, after), after, included)
		}
		next.Servers[address] = withTools(after, before, excluded)
	}
	return next
}

// proposeServer returns locked itself if nothing has drifted.
func proposeServer(declared *state.Declared, locked *state.Server, o state.Observation) *state.Server {
	next := &state.Server{Launch: declared.Launch, Pins: o.Pins, Options: declared.Options, Allowlist: declared.Allowlist, Catalog: o.Catalog}
	if !declared.Options.PinResources {
		next.Catalog.Resources = nil
	}
	ignores := definition.ActiveIgnores(locked.Allowlist, declared.Allowlist)
	var same bool
	next.Catalog.Instructions, same = ignores.Reconcile(state.KindInstructions, "", locked.Catalog.Instructions, o.Catalog.Instructions)
	for _, kind := range state.ListKinds() {
		before, list := *locked.Catalog.List(kind), next.Catalog.List(kind)
		after := make(state.Definitions, len(*list))
		for name, observed := range *list {
			var equal bool
			after[name], equal = ignores.Reconcile(kind, name, before[name], observed)
			same = same && equal
		}
		*list, same = after, same && len(after) == len(before)
	}
	if definition.Equal(state.KindInfo, locked.Catalog.Info, o.Catalog.Info) {
		next.Catalog.Info = locked.Catalog.Info
	}
	next.Policies = policy.New(declared.Allowlist).Policies(next.Catalog.Tools)

	if same && declared.Matches(locked) && next.Pins.Equal(locked.Pins) && maps.EqualFunc(next.Policies, locked.Policies, state.Policy.Equal) &&
		slices.Equal(next.Catalog.Malformed, locked.Catalog.Malformed) && exact.Equal(versionless(next.Catalog.Info), versionless(locked.Catalog.Info)) {
		return locked
	}
	return next
}

// versionless returns the part of a server's info that can drift.
func versionless(info state.Definition) *exact.Node {
	node := parse(info)
	if node.Get("version") == nil {
		return node
	}
	return node.With("version", nil)
}

// withLaunch returns s as it is started by from.
func withLaunch(s, from *state.Server) *state.Server {
	next := *s
	next.Launch, next.Pins = from.Launch, from.Pins
	if next.Catalog.ProtocolVersion == "" {
		next.Catalog.ProtocolVersion, next.Options = from.Catalog.ProtocolVersion, from.Options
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

// parse returns nil for what is absent.
func parse(text []byte) *exact.Node {
	node, _ := exact.Parse(text)
	return node
}

func tree[T any](value T) *exact.Node { return parse(exact.Marshal(value)) }
