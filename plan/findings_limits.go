package plan

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/definition"
	"github.com/mcpctl/mcpctl/internal/model/limit"
	"github.com/mcpctl/mcpctl/internal/schema"
	"github.com/mcpctl/mcpctl/internal/text/glob"
	"github.com/mcpctl/mcpctl/internal/text/words"
	"github.com/mcpctl/mcpctl/state"
)

// voidLimits finds the limits on parameters that tools do not have.
func (a *allowlist) voidLimits() (findings []Finding) {
	limits := func(block state.Allow) bool { return len(block.Arguments) > 0 }
	if !slices.ContainsFunc(slices.Collect(maps.Values(a.server.Allowlist.Allow)), limits) {
		return nil
	}
	leftOut := make(map[string][]string) // by key
	bites := make(map[string]bool)       // by the key of each optional limit
	for _, name := range slices.Sorted(maps.Keys(a.server.Catalog.Tools)) {
		tool, granted := a.server.Catalog.Tools[name], a.server.Policies[name]
		for _, key := range a.index.Unfit(name, tool) {
			leftOut[key] = append(leftOut[key], name)
		}
		void := a.index.Void(name, granted, tool)
		for _, key := range void {
			findings = append(findings, unknownParameter.about(a.address, state.KindTool, name,
				"arguments limits %q, and the tool has no such parameter, so it is refused.%s",
				key, limit.Hint(key, inputSchema(tool))))
		}
		for key, l := range granted.Arguments {
			if l.Optional && !bites[key] && !slices.Contains(void, key) {
				bites[key] = granted.SkipValidation || schema.Declares(inputSchema(tool), limit.Steps(key))
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(leftOut)) {
		findings = append(findings, unmatchedRule.about(a.address, state.KindRules, "",
			"A pattern limits %q, so it does not allow %s without that parameter, such as %s.",
			key, words.Count(len(leftOut[key]), "tool"), firstFew(leftOut[key])))
	}
	for _, key := range slices.Sorted(maps.Keys(bites)) {
		if !bites[key] {
			findings = append(findings, unmatchedRule.about(a.address, state.KindRules, "",
				"A pattern limits %q, and none of the tools that it allows has such a parameter.", key))
		}
	}
	return findings
}

func inputSchema(tool state.Definition) *exact.Node { return definition.Parse(tool).Get("inputSchema") }

func firstFew(names []string) string {
	const most = 10
	return strings.Join(names[:min(len(names), most)], ", ")
}

// literalStars finds the values that read like patterns, and are compared letter for letter.
func (a *allowlist) literalStars() (findings []Finding) {
	blocks := a.server.Allowlist.Allow
	for _, label := range slices.Sorted(maps.Keys(blocks)) {
		for _, key := range slices.Sorted(maps.Keys(blocks[label].Arguments)) {
			if slices.ContainsFunc(blocks[label].Arguments[key].Bounds, listsPattern) {
				findings = append(findings, literalPattern.about(a.address, state.KindRules, "",
					"allow %q lists a value of %q with a *, which stands only for itself. "+
						`For paths write under("folder"), and for other text matches("pattern").`, label, key))
			}
		}
	}
	return findings
}

func listsPattern(b state.Bound) bool {
	return slices.ContainsFunc(b.OneOf, func(value state.Definition) bool { return glob.IsPattern(exact.Text(value)) })
}

// Expiring returns findings about the tools of a lock that have expired by now, or will within a month.
// They come with time and not with a change, so they belong in [Plan.Standing].
func Expiring(lock *state.Lock, now time.Time) (findings []Finding) {
	soon := now.AddDate(0, 1, 1)
	for _, address := range lock.Addresses() {
		tools := make(map[state.Date][]string)
		for name, granted := range lock.Servers[address].Policies {
			if granted.Expires.IsPast(soon) {
				tools[granted.Expires] = append(tools[granted.Expires], name)
			}
		}
		for _, day := range slices.Sorted(maps.Keys(tools)) {
			slices.Sort(tools[day])
			verb := "expires"
			if day.IsPast(now) {
				verb = "expired"
			}
			findings = append(findings, expiring.about(address, state.KindRules, "",
				"The approval of %s %s at the end of %s (UTC): %s. Set a later expires, or remove the allow block.",
				words.Count(len(tools[day]), "tool"), verb, day, firstFew(tools[day])))
		}
	}
	return findings
}
