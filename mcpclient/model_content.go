package mcpclient

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/address"
	"github.com/mcpctl/mcpctl/internal/model/definition"
	"github.com/mcpctl/mcpctl/internal/model/fit"
	"github.com/mcpctl/mcpctl/internal/model/policy"
	"github.com/mcpctl/mcpctl/state"
)

// ModelContent is the prompts and resources that an agent is to be told of, in the lock's wording.
type ModelContent struct {
	// Prompts are named as tools are. Resources has only those of servers with pin_resources.
	Prompts, Resources, Templates []state.Definition
	// Warnings tell of each name or URI that is left out because two servers claim it, and of what is invalid.
	Warnings []string

	prompts map[string][]*approval
	readers []*server // those that allow resources
}

// ModelContent is [Client.ModelTools] for what allow_prompt and allow_resource allow. It reads only the lock.
func (c *Client) ModelContent(opts *ModelOptions) *ModelContent {
	opts = cmp.Or(opts, new(ModelOptions))
	g := c.gate.Load()
	content := &ModelContent{prompts: make(map[string][]*approval)}
	for _, addr := range g.lock.Addresses() {
		list := g.lock.Servers[addr].Allowlist
		if len(list.Prompts)+len(list.Resources) == 0 || !opts.selects(addr) {
			continue
		}
		s, err := g.server(addr)
		if err != nil || cmp.Or(s.unapproved, s.reachable()) != nil {
			continue
		}
		for _, a := range s.approved(state.KindPrompt) {
			name := address.InGateway(opts.prefix(g.lock, addr), a.Name)
			content.prompts[name] = append(content.prompts[name], a)
		}
		if len(list.Resources) > 0 {
			content.addReader(s)
		}
	}
	content.listPrompts()
	content.Resources = content.listed(state.KindResource)
	content.Templates = content.listed(state.KindResourceTemplate)
	return content
}

// approved returns, in order, the locked items of a kind that the gate would let through.
func (s *server) approved(kind state.Kind) (items []*approval) {
	for _, name := range slices.Sorted(maps.Keys(*s.locked.Catalog.List(kind))) {
		if a, err := s.approveContent(kind, name); err == nil {
			items = append(items, a)
		}
	}
	return items
}

func (m *ModelContent) addReader(s *server) {
	for _, other := range m.readers {
		for _, pattern := range policy.Common(s.locked.Allowlist.Resources, other.locked.Allowlist.Resources) {
			m.Warnings = append(m.Warnings, fmt.Sprintf("%s and %s both allow the resources %q, so neither is asked "+
				"for them; narrow allow_resource, or serve one of the two", other.address, s.address, pattern))
		}
	}
	m.readers = append(m.readers, s)
}

func (m *ModelContent) listPrompts() {
	for _, name := range slices.Sorted(maps.Keys(m.prompts)) {
		same := m.prompts[name]
		if len(same) > 1 {
			m.Warnings = append(m.Warnings, fmt.Sprintf("%s and %s would both be named %q, so they are left out; "+
				"give the servers different handles", same[0].address, same[1].address, name))
			continue
		}
		if prompt := m.fitted(state.KindPrompt, same[0]); prompt != nil {
			m.Prompts = append(m.Prompts, prompt.With("name", exact.String(name)).Raw)
		}
	}
}

func (m *ModelContent) listed(kind state.Kind) (definitions []state.Definition) {
	for _, s := range m.readers {
		for _, a := range s.approved(kind) {
			if _, alone := m.Locate(a.Name); !alone {
				continue
			}
			if item := m.fitted(kind, a); item != nil {
				definitions = append(definitions, item.Raw)
			}
		}
	}
	return definitions
}

// fitted returns an item as clients take it, or nil if they take nothing like it.
func (m *ModelContent) fitted(kind state.Kind, a *approval) *exact.Node {
	item, omitted, err := fit.Item(kind, definition.Parse(a.Definition))
	if err != nil {
		m.Warnings = append(m.Warnings, fmt.Sprintf("%s is left out: %v", a.address, err))
		return nil
	}
	m.Warnings = append(m.Warnings, a.omissions(omitted)...)
	return item
}

// HasResources reports whether any URI may be read, listed or not.
func (m *ModelContent) HasResources() bool { return len(m.readers) > 0 }

// Resolve returns the arguments for [Client.Prompt] of the prompt that an agent names.
func (m *ModelContent) Resolve(name string) (server, prompt string, ok bool) {
	if same := m.prompts[name]; len(same) == 1 {
		return same[0].Server, same[0].Name, true
	}
	return "", "", false
}

// Locate returns the server that allows a URI, if exactly one does. A guess could show the URI to the wrong one.
func (m *ModelContent) Locate(uri string) (address string, ok bool) {
	allowing := slices.DeleteFunc(slices.Clone(m.readers), func(s *server) bool {
		return !policy.Offers(s.locked.Allowlist, state.KindResource, uri)
	})
	if len(allowing) != 1 {
		return "", false
	}
	return allowing[0].address, true
}
