package gateway

import (
	"maps"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/mcpclient"
	"github.com/mcpctl/mcpctl/state"
)

// audiences keeps the views of the callers from whom groups hide some tools. It lasts as long as the whole view.
type audiences struct {
	limited map[string][]string // the groups of each tool that names any, by SERVER/TOOL
	named   []string            // all of those groups, sorted
	views   map[string]*view    // by those of them that a caller is in
}

func newAudiences(lock *state.Lock) *audiences {
	a := &audiences{limited: make(map[string][]string), views: make(map[string]*view)}
	for address, server := range lock.Servers {
		for tool, policy := range server.Policies {
			if policy.Groups != nil {
				a.limited[address+"/"+tool] = policy.Groups
				a.named = append(a.named, policy.Groups...)
			}
		}
	}
	slices.Sort(a.named)
	a.named = slices.Compact(a.named)
	return a
}

func (a *audiences) equal(other *audiences) bool {
	return maps.EqualFunc(a.limited, other.limited, slices.Equal)
}

// viewFor returns what a caller is offered. The caller holds g.mu.
func (g *Gateway) viewFor(caller mcpclient.Caller) *view {
	const mostViews = 256
	a := g.audiences
	if caller.Local || len(a.limited) == 0 {
		return g.view
	}
	groups := slices.DeleteFunc(slices.Clone(a.named), func(group string) bool {
		return !slices.Contains(caller.Groups, group)
	})
	key := strings.Join(groups, "\x00")
	if a.views[key] == nil {
		if len(a.views) >= mostViews {
			clear(a.views)
		}
		opts := g.opts.ModelOptions
		opts.Caller = &mcpclient.Caller{Groups: groups}
		a.views[key] = g.build(g.view.reading, &opts)
		a.views[key].former = g.view.former
	}
	return a.views[key]
}
