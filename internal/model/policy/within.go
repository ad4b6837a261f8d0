package policy

import (
	"slices"

	"github.com/mcpctl/mcpctl/internal/model/definition"
	"github.com/mcpctl/mcpctl/internal/model/limit"
	"github.com/mcpctl/mcpctl/state"
)

// Within reports whether it is certain that outer permits each call to a tool that inner does.
func Within(inner, outer state.Policy, tool state.Definition) bool {
	for key, bound := range outer.Arguments {
		own, limited := inner.Arguments[key]
		if !limited || !own.Equal(bound) && !limit.Within(own, bound, key, definition.Parse(tool).Get("inputSchema")) {
			return false
		}
	}
	isDropped := func(effect state.Effect) bool { return !slices.Contains(inner.Effects, effect) }
	isStranger := func(group string) bool { return !outer.Admits([]string{group}) }
	return !slices.ContainsFunc(outer.Effects, isDropped) &&
		(inner.Mutates() || !outer.Mutates()) &&
		(inner.Groups != nil || outer.Groups == nil) && !slices.ContainsFunc(inner.Groups, isStranger) &&
		(inner.Confirm || !outer.Confirm) &&
		(outer.Expires == "" || inner.Expires != "" && inner.Expires <= outer.Expires) &&
		inner.Timeout <= outer.Timeout &&
		inner.MaxTimeout <= max(outer.Timeout, outer.MaxTimeout) &&
		inner.MaxOutput <= outer.MaxOutput &&
		(!inner.SkipValidation || outer.SkipValidation)
}
