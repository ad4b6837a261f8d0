package plan

import (
	"maps"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/model/address"
	"github.com/mcpctl/mcpctl/internal/text/glob"
	"github.com/mcpctl/mcpctl/internal/text/suggest"
	"github.com/mcpctl/mcpctl/state"
)

// escapes returns a finding for each restriction that a change lets a tool get around:
// one that the tool has been renamed out of, and one that was misspelt from the start.
func (s *serverDiff) escapes(items []item) []Finding {
	e := &escapes{serverDiff: s, was: newAllowlist(s.address, s.before), is: newAllowlist(s.address, s.after)}
	for _, name := range slices.Sorted(maps.Keys(s.after.Policies)) {
		if _, was := s.before.Policies[name]; !was {
			e.granted = append(e.granted, name)
		}
	}
	e.renamed(items)
	e.deadDenials()
	e.deadAllows()
	return e.findings
}

type escapes struct {
	*serverDiff
	was, is  *allowlist
	granted  []string // the tools that are newly allowed, sorted
	findings []Finding
	reported map[string]bool
}

// report makes one finding at most for each entry of the allowlist.
func (e *escapes) report(keyword, entry, format string, args ...any) {
	f := unmatchedDeny.about(e.address, state.KindRules, "", "%s %q "+format, append([]any{keyword, entry}, args...)...)
	f.evidence = keyword + " " + entry
	if e.reported == nil {
		e.reported = make(map[string]bool)
	}
	if !e.reported[f.evidence] {
		e.reported[f.evidence] = true
		e.findings = append(e.findings, f)
	}
}

// renamed also catches a pattern that goes on matching other tools.
func (e *escapes) renamed(items []item) {
	for _, it := range items {
		if _, allowed := e.after.Policies[it.name]; !allowed || it.kind != state.KindTool || it.name == it.formerName {
			continue
		}
		for _, entry := range e.is.index.Denials(it.formerName) {
			e.report("deny", entry, "matched %q, which is now named %q and is allowed.", it.formerName, it.name)
		}
	}
}

func (e *escapes) deadDenials() {
	declared, wasDead := setOf(e.before.Allowlist.Deny), setOf(e.was.deadDenials())
	var fresh, old []string
	for _, entry := range e.is.deadDenials() {
		switch {
		case !declared[entry] || !e.was.isObserved():
			fresh = append(fresh, entry)
		case wasDead[entry]:
			old = append(old, entry)
		case e.granted != nil:
			e.report("deny", entry, "no longer matches a tool, while %s newly allowed. "+
				"If the denied tool was renamed, deny its new name.", someOf(e.granted))
		}
	}
	e.nearMisses(fresh, slices.Sorted(maps.Keys(e.after.Policies)))
	e.nearMisses(old, e.granted)
	e.returns(old)
}

// nearMisses finds the entries of deny that were probably meant for one of tools.
func (e *escapes) nearMisses(entries, tools []string) {
	if len(entries) == 0 || len(tools) == 0 {
		return
	}
	prefix := address.Prefix(e.address, e.after.Options.Handle)
	spellings := make(map[string]string) // to the tool
	for _, tool := range tools {
		for _, spelling := range []string{address.InGateway(prefix, tool), e.address + "/" + tool, tool} {
			spellings[fold(spelling)] = tool
		}
	}
	near := suggest.NewNeighbours(maps.Keys(spellings))
	const message = "matches no tool, but is nearly the name of %q, which stays allowed. " +
		"deny takes the server's own name for a tool."

	patterns := make(map[string]string) // folded, to the entry
	for _, entry := range entries {
		// Agents put a prefix of their own before the gateway's name, such as mcp__approved__.
		spelling := fold(entry)
		if cut := strings.LastIndex(spelling, "__"); cut >= 0 {
			spelling = spelling[cut+len("__"):]
		}
		if glob.IsPattern(entry) {
			patterns[spelling] = entry
		} else if match, found := near.Find(fold(entry), spelling); found {
			e.report("deny", entry, message, spellings[match])
		}
	}
	set := glob.NewSet(maps.Keys(patterns))
	for _, spelling := range slices.Sorted(maps.Keys(spellings)) {
		for _, pattern := range set.Matching(spelling) {
			e.report("deny", patterns[pattern], message, spellings[spelling])
		}
	}
}

// fold takes away what people get wrong in a name without meaning another: its case, spaces and kind of separator.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("-./: ", r) {
			return '_'
		}
		return r
	}, strings.ToLower(strings.TrimSpace(name)))
}

// returns finds a denied tool that went away in one release, and comes back under a longer name in another.
func (e *escapes) returns(entries []string) {
	var stems []string
	for _, entry := range entries {
		stems = append(stems, entry+"_*")
	}
	set := glob.NewSet(slices.Values(stems))
	for _, tool := range e.granted {
		if _, byName := e.after.Allowlist.Allow[tool]; byName {
			continue
		}
		for _, stem := range set.Matching(tool) {
			e.report("deny", strings.TrimSuffix(stem, "_*"), "matches no tool, and a pattern newly allows %q.", tool)
		}
	}
}

// deadAllows treats an allow block as a deny where it held a tool back more than the patterns that remain.
func (e *escapes) deadAllows() {
	byPattern := slices.DeleteFunc(slices.Clone(e.granted), func(tool string) bool {
		_, byName := e.after.Allowlist.Allow[tool]
		return byName
	})
	if len(byPattern) == 0 {
		return
	}
	wasDead := setOf(e.was.deadAllows())
	for _, label := range e.is.deadAllows() {
		if _, declared := e.before.Allowlist.Allow[label]; !declared || wasDead[label] || !e.was.isObserved() {
			continue
		}
		block := e.after.Allowlist.Allow[label]
		if i := slices.IndexFunc(byPattern, func(tool string) bool { return evades(e.after.Policies[tool], block) }); i >= 0 {
			e.report("allow", label, "no longer matches a tool, and a pattern newly allows %q without its "+
				"effects or limits. If the tool was renamed, rename the block.", byPattern[i])
		}
	}
}

// evades reports whether a policy lets through a call that an allow block would have stopped.
func evades(granted state.Policy, block state.Allow) bool {
	if slices.ContainsFunc(granted.Effects, state.Effect.Forbidden) {
		return false
	}
	for parameter := range block.Arguments {
		if _, limited := granted.Arguments[parameter]; !limited {
			return true
		}
	}
	return slices.ContainsFunc(block.Effects, state.Effect.Forbidden) ||
		slices.ContainsFunc(block.Effects, state.Effect.Mutates) && !granted.Mutates()
}

// someOf names the first few tools, and ends in the verb that fits.
func someOf(tools []string) string {
	const most = 5
	switch {
	case len(tools) == 1:
		return tools[0] + " is"
	case len(tools) > most:
		return strings.Join(tools[:most], ", ") + " and others are"
	}
	return strings.Join(tools, ", ") + " are"
}

func setOf(items []string) map[string]bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}
