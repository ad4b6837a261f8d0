package mcpclient

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/address"
	"github.com/mcpctl/mcpctl/state"
)

// ModelOptions configure [Client.ModelTools]. The zero value, like nil, gives every server.
type ModelOptions struct {
	// Servers picks servers, or instances of them, by address. One that is not locked has no tools.
	Servers []string
	// NoPrefix keeps each tool's own name, without HANDLE_ before it.
	NoPrefix bool
	// MaxDescription, if positive, cuts each tool's description to that many characters.
	MaxDescription int
	// MaxName, if positive, is the longest name, for a program that puts its own prefix before it. It is 16 to 64.
	MaxName int
	// Reserved are the names of the application's own tools. A tool that would take one is left out.
	Reserved []string
	// Caller, if set, leaves out the tools that are not for its groups.
	Caller *Caller
}

// A ModelList is what a model is to be told.
type ModelList struct {
	// Tools are sorted by name.
	Tools []ModelTool
	// Instructions are the locked ones of each server that has a tool to offer.
	Instructions string
	// Warnings tell of each allowed tool that is left out for a fault, in whole or in part.
	Warnings []string
	// Unavailable has the refusal of each other tool that the lock allows and that is left out, by SERVER/TOOL.
	Unavailable map[string]error
	// Servers are those that have a tool to offer, sorted.
	Servers []string

	// available has the tools that a name may call, which is none if it has more than one.
	available map[string][]*approval
	others    func() map[string]Tool
}

// A ModelTool is an approved tool in a form that model providers accept.
type ModelTool struct {
	Name        string // [A-Za-z0-9_-], at most 64
	Description string
	InputSchema json.RawMessage // an object with properties
	// Definition is the locked definition with the three fields above in it, made valid for MCP 2026-07-28.
	// Its annotations claim no more safety than the tool's effects.
	Definition state.Definition
	// Older is Definition for earlier revisions. They take a result that is no object as {"result": VALUE}.
	Older state.Definition
}

// Resolve returns the arguments for [Client.Call] of the tool that a model names.
// It also knows locked tools that the gate would refuse, so that the gate can say why.
func (l *ModelList) Resolve(name string) (server, tool string, ok bool) {
	if tools, known := l.available[name]; known {
		if len(tools) != 1 {
			return "", "", false
		}
		return tools[0].Server, tools[0].Name, true
	}
	t, ok := l.others()[name]
	return t.Server, t.Name, ok
}

// ModelTools returns the tools that are allowed and available, less any that have been seen to drift, and any that
// would share a name. It reads only the lock: nothing is started, and no live text gets in. The error is always nil.
func (c *Client) ModelTools(opts *ModelOptions) (*ModelList, error) {
	opts = cmp.Or(opts, new(ModelOptions))
	g := c.gate.Load()
	addresses := slices.DeleteFunc(g.lock.Addresses(), func(addr string) bool { return !opts.selects(addr) })
	list := &ModelList{Unavailable: make(map[string]error), available: make(map[string][]*approval)}
	list.others = sync.OnceValue(func() map[string]Tool { return opts.names(g.lock, addresses) })
	drifted := make(map[string][]string)
	for _, addr := range addresses {
		list.gather(g, addr, opts)
		drifted[addr], _ = g.drifted(addr, c.known(addr))
	}

	offering := make(map[string]bool)
	names := slices.Sorted(maps.Keys(list.available))
	for i, o := range list.offers(names, opts) {
		a := list.available[names[i]][0]
		list.Warnings = append(list.Warnings, o.warnings...)
		if o.err != nil {
			list.Warnings = append(list.Warnings, o.err.Error())
			list.available[names[i]] = nil
			continue
		}
		offering[a.Server] = true
		if !slices.Contains(drifted[a.Server], a.Name) {
			list.Tools = append(list.Tools, o.tool)
		}
	}

	list.Servers = slices.Sorted(maps.Keys(offering))

	var instructions []string
	for _, addr := range addresses {
		text := exact.Text(g.lock.Servers[addr].Catalog.Instructions)
		if text == "" || !offering[addr] {
			continue
		}
		if len(addresses) > 1 && !opts.NoPrefix {
			text = fmt.Sprintf("# Tools named %s*\n\n%s", opts.prefix(g.lock, addr), text)
		}
		instructions = append(instructions, text)
	}
	list.Instructions = strings.Join(instructions, "\n\n")
	list.Warnings = slices.Compact(list.Warnings)
	return list, nil
}

// gather adds the tools of one server that the gate would let through.
func (l *ModelList) gather(g *gate, addr string, opts *ModelOptions) {
	prefix := opts.prefix(g.lock, addr)
	for _, tool := range slices.Sorted(maps.Keys(g.lock.Servers[addr].Policies)) {
		a, err := g.approve(addr, tool)
		if err == nil {
			err = a.available()
		}
		if err == nil && opts.Caller != nil {
			err = a.admits(*opts.Caller)
		}
		if err == nil {
			name := address.Shorten(address.InGateway(prefix, tool), opts.MaxName)
			l.available[name] = append(l.available[name], a)
		} else if e, ok := errors.AsType[*Error](err); ok && (e.Status == StatusDrift || errors.Is(e, errVoidLimit)) {
			l.Warnings = append(l.Warnings, e.Reason)
		} else if errors.Is(err, errVetoed) {
			l.Warnings = append(l.Warnings, err.Error())
		} else {
			l.Unavailable[addr+"/"+tool] = err
		}
	}
}

// offer returns the one tool that has a name, or says why none is offered under it.
func (l *ModelList) offer(name string, opts *ModelOptions) (tool ModelTool, warnings []string, err error) {
	tools := l.available[name]
	if len(tools) > 1 {
		return ModelTool{}, nil, fmt.Errorf("%s and %s would both be named %q, so they are left out; "+
			"give the servers different handles, serve one of them, or deny one of the tools",
			tools[0].address, tools[1].address, name)
	}
	a := tools[0]
	if slices.Contains(opts.Reserved, name) {
		return ModelTool{}, nil, fmt.Errorf("%s is left out: the name %q is taken; give its server another handle",
			a.address, name)
	}
	return a.forModel(name, opts.MaxDescription)
}

func (o *ModelOptions) selects(addr string) bool { return address.Picked(o.Servers, addr) }

func (o *ModelOptions) prefix(lock *state.Lock, addr string) string {
	if o.NoPrefix {
		return ""
	}
	return address.Prefix(addr, lock.Servers[addr].Options.Handle)
}

// names returns every locked tool of some servers by the name that a model would know it under.
func (o *ModelOptions) names(lock *state.Lock, addresses []string) map[string]Tool {
	tools := make(map[string]Tool)
	for _, addr := range addresses {
		prefix := o.prefix(lock, addr)
		for _, tool := range slices.Sorted(maps.Keys(lock.Servers[addr].Catalog.Tools)) {
			tools[address.Shorten(address.InGateway(prefix, tool), o.MaxName)] = Tool{Server: addr, Name: tool}
		}
	}
	return tools
}
