// Package policy works out what an allowlist says of each tool.
package policy

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/mcpctl/mcpctl/internal/model/definition"
	"github.com/mcpctl/mcpctl/internal/model/limit"
	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/internal/schema"
	"github.com/mcpctl/mcpctl/internal/text/glob"
	"github.com/mcpctl/mcpctl/state"
)

// The limits that apply where the configuration gives none.
const (
	defaultTimeout   = state.Duration(20 * time.Second)
	defaultMaxOutput = 16 << 20
)

// An Index answers for one allowlist, in a time that does not grow with its length.
type Index struct {
	list        state.Allowlist
	allow, deny *glob.Set
}

// New returns the index of an allowlist.
func New(list state.Allowlist) *Index {
	return &Index{list, glob.NewSet(maps.Keys(list.Allow)), glob.NewSet(slices.Values(list.Deny))}
}

// Blocks returns the labels of the allow blocks that match a tool.
func (x *Index) Blocks(tool string) []string { return x.allow.Matching(tool) }

// Denials returns the entries of deny that match a tool.
// HCL composes the accents in every string, so an entry also matches the composed form of a name.
func (x *Index) Denials(tool string) []string {
	entries := x.deny.Matching(tool)
	if composed := norm.NFC.String(tool); composed != tool {
		entries = append(entries, x.deny.Matching(composed)...)
	}
	return entries
}

// Admits reports whether an allow block matches a tool's name, and no deny does.
func (x *Index) Admits(tool string) bool { return x.Blocks(tool) != nil && x.Denials(tool) == nil }

// DeclaresEffects reports whether a block that matches a tool declares its effects.
func (x *Index) DeclaresEffects(tool string) bool {
	return slices.ContainsFunc(x.Blocks(tool), func(label string) bool { return x.list.Allow[label].Effects != nil })
}

// Policies returns the policy of each tool that is allowed.
func (x *Index) Policies(tools state.Definitions) map[string]state.Policy {
	names := slices.DeleteFunc(slices.Collect(maps.Keys(tools)), func(name string) bool { return !x.Admits(name) })
	all, allowed := make([]state.Policy, len(names)), make([]bool, len(names))
	rescue.Range(len(names), func(i int) { all[i], allowed[i] = x.Policy(names[i], tools[names[i]]) })
	policies := make(map[string]state.Policy, len(names))
	for i, name := range names {
		if allowed[i] {
			policies[name] = all[i]
		}
	}
	return policies
}

// Policy returns the policy of a tool, and whether it is allowed at all.
func (x *Index) Policy(name string, tool state.Definition) (state.Policy, bool) {
	if !x.Admits(name) {
		return state.Policy{}, false
	}
	policy := x.merge(name)
	if len(x.unfit(name, tool, policy)) > 0 {
		return state.Policy{}, false
	}
	// The protocol's own default is that a tool writes.
	if policy.Effects == nil && !definition.HintsOf(tool).ReadOnly {
		policy.Effects = []state.Effect{state.Mutation}
	}
	return policy, true
}

// Unfit returns the parameters that a pattern limits and the tool does not have.
// Such a tool is not allowed: the limit would hold nothing of it back.
func (x *Index) Unfit(name string, tool state.Definition) []string {
	if !x.Admits(name) {
		return nil
	}
	return x.unfit(name, tool, x.merge(name))
}

func (x *Index) unfit(name string, tool state.Definition, policy state.Policy) []string {
	if tool == nil {
		return nil // it is not locked yet, so nothing is known of its parameters
	}
	return slices.DeleteFunc(x.Void(name, policy, tool), func(key string) bool { return x.isOwn(name, key) })
}

// Void returns, sorted, the keys of a policy's limits that the tool's schema does not declare, and that a caller
// could therefore meet with an argument that the tool never reads. A pattern's optional limit asks nothing of such
// a tool, and a policy that skips validation has said that the schema is wrong.
func (x *Index) Void(name string, policy state.Policy, tool state.Definition) (keys []string) {
	if len(policy.Arguments) == 0 || policy.SkipValidation {
		return nil
	}
	input := definition.Parse(tool).Get("inputSchema")
	for _, key := range slices.Sorted(maps.Keys(policy.Arguments)) {
		isNeeded := !policy.Arguments[key].Optional || x.isOwn(name, key)
		if isNeeded && !schema.Declares(input, limit.Steps(key)) {
			keys = append(keys, key)
		}
	}
	return keys
}

// isOwn reports whether the block with a tool's exact name has a limit.
func (x *Index) isOwn(tool, key string) bool {
	_, own := x.named(tool).Arguments[key]
	return own
}

// named returns the block with a tool's exact name, or one that sets nothing.
func (x *Index) named(tool string) state.Allow {
	if glob.IsPattern(tool) {
		return state.Allow{}
	}
	return x.list.Allow[tool]
}

// merge joins the blocks that match a tool. Effects are the union over them all. Each other value
// comes from the block with the tool's exact name if that sets it, and else from the strictest that does.
func (x *Index) merge(tool string) state.Policy {
	var all state.Allow
	for _, label := range x.Blocks(tool) {
		tighten(&all, x.list.Allow[label])
	}
	named := x.named(tool)
	maps.Copy(all.Arguments, named.Arguments)
	slices.Sort(all.Effects)
	validate := cmp.Or(named.Validate, all.Validate)
	confirm := cmp.Or(named.Confirm, all.Confirm)
	if named.Groups != nil {
		all.Groups = named.Groups
	}
	return state.Policy{
		Effects:        slices.Compact(all.Effects),
		Timeout:        cmp.Or(named.Timeout, all.Timeout, x.list.Timeout, defaultTimeout),
		MaxTimeout:     cmp.Or(named.MaxTimeout, all.MaxTimeout, x.list.MaxTimeout),
		MaxOutput:      cmp.Or(named.MaxOutput, all.MaxOutput, defaultMaxOutput),
		SkipValidation: validate != nil && !*validate,
		Arguments:      all.Arguments,
		Confirm:        confirm != nil && *confirm,
		Groups:         all.Groups,
		Expires:        cmp.Or(named.Expires, all.Expires),
		Reason:         cmp.Or(named.Reason, all.Reason),
	}
}

// tighten makes all, which owns its slices and maps, at least as strict as block.
func tighten(all *state.Allow, block state.Allow) {
	if block.Effects != nil && all.Effects == nil {
		all.Effects = []state.Effect{}
	}
	all.Effects = append(all.Effects, block.Effects...)
	all.Timeout = least(all.Timeout, block.Timeout)
	all.MaxOutput = least(all.MaxOutput, block.MaxOutput)
	all.MaxTimeout = least(all.MaxTimeout, block.MaxTimeout)
	all.Expires = least(all.Expires, block.Expires)
	all.Reason = least(all.Reason, block.Reason) // any would do, but always the same
	all.Validate = either(all.Validate, block.Validate)
	all.Confirm = either(all.Confirm, block.Confirm)
	switch {
	case all.Groups == nil:
		all.Groups = slices.Clone(block.Groups)
	case block.Groups != nil:
		all.Groups = slices.DeleteFunc(all.Groups, func(g string) bool { return !slices.Contains(block.Groups, g) })
	}
	for key, bound := range block.Arguments {
		if all.Arguments == nil {
			all.Arguments = make(map[string]state.Limit)
		}
		if earlier, limited := all.Arguments[key]; limited {
			bound = earlier.And(bound)
		}
		all.Arguments[key] = bound
	}
}

// least returns the smaller of two limits, where the zero value is no limit.
func least[T cmp.Ordered](a, b T) T { return min(cmp.Or(a, b), cmp.Or(b, a)) }

// either returns true if one of two settings is, where nil is not set.
func either(a, b *bool) *bool {
	if a == nil || b != nil && *b {
		return b
	}
	return a
}
