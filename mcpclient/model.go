package mcpclient

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/address"
	"github.com/mcpctl/mcpctl/internal/schema"
)

// ModelOptions configure [Client.ModelTools]. The zero value, like nil, gives every server.
type ModelOptions struct {
	// Servers picks servers, or instances of them, by address. One that is not locked has no tools.
	Servers []string
	// NoPrefix keeps each tool's own name, without HANDLE_ before it.
	NoPrefix bool
	// MaxDescription, if positive, cuts each tool's description to that many characters.
	MaxDescription int
}

// A ModelList is what a model is to be told.
type ModelList struct {
	// Tools are sorted by name.
	Tools []ModelTool
	// Instructions are the locked ones of each server that has a tool to offer.
	Instructions string
	// Warnings tell of each allowed tool that is left out for a fault.
	Warnings []string

	routes map[string]Tool
}

// A ModelTool is an approved tool in a form that model providers accept.
type ModelTool struct {
	Name        string // [A-Za-z0-9_-], at most 64
	Description string
	InputSchema json.RawMessage // an object with properties
	// Definition is the whole locked definition, with the three fields above in it.
	Definition json.RawMessage
}

// Resolve returns the arguments for [Client.Call] of the tool that a model names.
// It also knows allowed tools that are not in Tools, so that the gate can say why not.
func (l *ModelList) Resolve(name string) (server, tool string, ok bool) {
	t, ok := l.routes[name]
	return t.Server, t.Name, ok
}

// ModelTools returns the tools that are allowed and available, less any that have been
// seen to drift. It reads only the lock: nothing is started, and no live text gets in.
// It fails if two tools would have the same name.
func (c *Client) ModelTools(opts *ModelOptions) (*ModelList, error) {
	opts = cmp.Or(opts, new(ModelOptions))
	g := c.gate.Load()
	addresses := slices.DeleteFunc(g.lock.Addresses(), func(addr string) bool {
		return len(opts.Servers) > 0 && !slices.ContainsFunc(opts.Servers, func(selector string) bool { return address.Selects(selector, addr) })
	})
	list := &ModelList{routes: make(map[string]Tool)}
	offered := make(map[string]*approval)
	var instructions []string
	for _, addr := range addresses {
		locked := g.lock.Servers[addr]
		prefix := address.Prefix(addr, locked.Options.Handle)
		if opts.NoPrefix {
			prefix = ""
		}
		_, live := c.pool.health(addr)
		before := len(offered)
		for _, own := range slices.Sorted(maps.Keys(locked.Policies)) {
			name := fitName(prefix + own)
			a, err := g.approve(addr, own)
			if e, ok := errors.AsType[*Error](err); ok && e.Status == StatusDrift {
				list.Warnings = append(list.Warnings, e.Reason)
			}
			if err != nil || g.available(a) != nil {
				if offered[name] == nil {
					list.routes[name] = Tool{Server: addr, Name: own}
				}
				continue
			}
			tool, err := modelTool(name, a.Definition, opts.MaxDescription)
			if err != nil {
				list.Warnings = append(list.Warnings, fmt.Sprintf("%s is left out: %v", a.address, err))
				continue
			}
			if other := offered[name]; other != nil {
				return nil, failure(StatusError, "%s and %s would both be named %q", other.address, a.address, name).
					advise("Give the servers different handles, pick one with --target, or deny one of the tools.")
			}
			offered[name], list.routes[name] = a, a.Tool
			if live == nil || live.match(a) == nil {
				list.Tools = append(list.Tools, tool)
			}
		}
		if text := exact.Text(locked.Catalog.Instructions); text != "" && len(offered) > before {
			if len(addresses) > 1 && prefix != "" {
				text = fmt.Sprintf("# Tools named %s*\n\n%s", prefix, text)
			}
			instructions = append(instructions, text)
		}
	}
	slices.SortFunc(list.Tools, func(a, b ModelTool) int { return strings.Compare(a.Name, b.Name) })
	list.Instructions, list.Warnings = strings.Join(instructions, "\n\n"), slices.Compact(list.Warnings)
	return list, nil
}

// fitName depends on the name alone, so adding a tool never renames another.
func fitName(name string) string {
	const longest, suffix = 64, 8
	fit := strings.Map(func(r rune) rune {
		if address.IsName(string(r)) {
			return r
		}
		return '_'
	}, name)
	if len(fit) > longest {
		digest := exact.Digest([]byte(name))
		fit = fit[:longest-suffix-1] + "_" + digest[len(digest)-suffix:]
	}
	return fit
}

func modelTool(name string, definition []byte, maxDescription int) (ModelTool, error) {
	tree, err := exact.Parse(definition)
	if err != nil {
		return ModelTool{}, err
	}
	input, err := schema.ForModel(tree.Get("inputSchema"))
	if err != nil {
		return ModelTool{}, err
	}
	tree = tree.With("name", exact.String(name)).With("inputSchema", input)
	description := tree.Get("description").Text()
	if runes := []rune(description); maxDescription > 0 && len(runes) > maxDescription {
		description = string(runes[:maxDescription-1]) + "…"
		tree = tree.With("description", exact.String(description))
	}
	return ModelTool{name, description, input.Raw, tree.Raw}, nil
}
