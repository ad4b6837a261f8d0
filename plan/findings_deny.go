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
	e := &escapes{
		serverDiff: s, was: newAllowlist(s.address, s.before), is: newAllowlist(s.address, s.after),
		reported: make(map[string]bool),
	}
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
	const message = "matches no tool, but is nearly the name of %q, which stays allowed. " +
		"deny takes the server's own name for a tool."
	missed := func(entry, tool string) { e.report("deny", entry, message, tool) }
	allowed := slices.Sorted(maps.Keys(e.after.Policies))
	e.nearMisses(fresh, allowed, missed)
	e.nearMisses(old, e.granted, missed)

	// A single word, such as "delete", starts the names of too many tools.
	e.extensions(slices.DeleteFunc(fresh, func(entry string) bool { return !strings.Contains(entry, "_") }), allowed)
	e.extensions(old, e.granted)
}

// nearMisses finds the entries that match no tool, and were probably meant for one of tools.
func (e *escapes) nearMisses(entries, tools []string, missed func(entry, tool string)) {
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
			missed(entry, spellings[match])
		}
	}
	set := glob.NewSet(maps.Keys(patterns))
	for _, spelling := range slices.Sorted(maps.Keys(spellings)) {
		for _, pattern := range set.Matching(spelling) {
			missed(patterns[pattern], spellings[spelling])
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

// extensions finds a denied tool that goes by a longer name now, under which a pattern allows it.
func (e *escapes) extensions(entries, tools []string) {
	var stems []string
	for _, entry := range entries {
		stems = append(stems, entry+"_*")
	}
	set := glob.NewSet(slices.Values(stems))
	for _, tool := range tools {
		if _, byName := e.after.Allowlist.Allow[tool]; byName {
			continue
		}
		for _, stem := range set.Matching(tool) {
			e.report("deny", strings.TrimSuffix(stem, "_*"), "matches no tool, and a pattern allows %q.", tool)
		}
	}
}

// deadAllows treats an allow block as a deny where it held a tool back more than the patterns that remain.
func (e *escapes) deadAllows() {
	wasDead := setOf(e.was.deadAllows())
	var fresh []string
	for _, label := range e.is.deadRestrictions() {
		if _, declared := e.before.Allowlist.Allow[label]; !declared || !e.was.isObserved() {
			fresh = append(fresh, label)
		} else if !wasDead[label] {
			e.outgrown(label)
		}
	}
	e.nearMisses(fresh, slices.Sorted(maps.Keys(e.after.Policies)), func(label, tool string) {
		if e.evades(tool, label) {
			e.report("allow", label, "matches no tool, but is nearly the name of %q, which a pattern allows "+
				"without its effects or limits. allow takes the server's own name for a tool.", tool)
		}
	})
}

// outgrown reports an allow block that has stopped matching, if a tool is newly allowed without its terms.
func (e *escapes) outgrown(label string) {
	if i := slices.IndexFunc(e.granted, func(tool string) bool { return e.evades(tool, label) }); i >= 0 {
		e.report("allow", label, "no longer matches a tool, and a pattern newly allows %q without its "+
			"effects or limits. If the tool was renamed, rename the block.", e.granted[i])
	}
}

// evades reports whether patterns alone let through a call of a tool that an allow block would have stopped.
func (e *escapes) evades(tool, label string) bool {
	granted, block := e.after.Policies[tool], e.after.Allowlist.Allow[label]
	_, byName := e.after.Allowlist.Allow[tool]
	if byName || slices.ContainsFunc(granted.Effects, state.Effect.Forbidden) {
		return false
	}
	for parameter := range block.Arguments {
		if _, limited := granted.Arguments[parameter]; !limited {
			return true
		}
	}
	isOutside := func(group string) bool { return !slices.Contains(block.Groups, group) }
	return block.Confirm != nil && *block.Confirm && !granted.Confirm ||
		block.Groups != nil && (granted.Groups == nil || slices.ContainsFunc(granted.Groups, isOutside)) ||
		block.Expires != "" && (granted.Expires == "" || granted.Expires > block.Expires) ||
		slices.ContainsFunc(block.Effects, state.Effect.Forbidden) ||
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
