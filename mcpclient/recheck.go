package mcpclient

import (
	"slices"
	"strings"
	"weak"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/definition"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/state"
)

// A verdict is the result of comparing an approved tool with one listing, which it does not keep in memory.
type verdict struct {
	listing weak.Pointer[listing]
	err     error
}

// match returns an error if the tool in a listing is not the approved one.
func (a *approval) match(live *listing) error {
	if v := a.verdict.Load(); v != nil && v.listing.Value() == live {
		return v.err
	}
	v := &verdict{listing: weak.Make(live)}
	if what := a.difference(&live.catalog); what != "" {
		v.err = failure(StatusDrift, "%s no longer matches the lock (%s)", a.address, what).advise(reviewAdvice)
	}
	a.verdict.Store(v)
	return v.err
}

// difference names only members that the lock has: all else is text that nobody has approved.
func (a *approval) difference(live *state.Catalog) string {
	tool, equal := a.server.ignores.Reconcile(state.KindTool, a.Name, a.Definition, live.Tools[a.Name])
	if equal {
		return ""
	}
	if m, malformed := live.MalformedTool(a.Name); malformed {
		return m.Reason
	} else if tool == nil {
		return "it is no longer advertised"
	}

	var changed []string
	added := false
	for _, p := range exact.Pairs(definition.Parse(a.Definition), definition.Parse(tool)) {
		if p.Before == nil {
			added = true
		} else if !definition.Equal(state.KindTool, exact.Object(p.Before).Raw, exact.Object(p.After).Raw) {
			changed = append(changed, hidden.Escape(p.Name))
		}
	}
	slices.Sort(changed)
	if added {
		changed = append(changed, "a new member")
	}
	return strings.Join(changed, ", ")
}
