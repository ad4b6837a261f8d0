package plan

import (
	"maps"
	"slices"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/definition"
	"github.com/mcpctl/mcpctl/internal/model/policy"
	"github.com/mcpctl/mcpctl/internal/text/glob"
	"github.com/mcpctl/mcpctl/internal/text/suggest"
	"github.com/mcpctl/mcpctl/state"
)

// Standing returns the findings about entries of a lock's allowlists that hold back less than they seem to.
// Unlike others, they are worth repeating for as long as they hold.
func Standing(lock *state.Lock) (findings []Finding) {
	for _, address := range lock.Addresses() {
		findings = append(findings, newAllowlist(address, lock.Servers[address]).standing()...)
	}
	return findings
}

// An allowlist makes the findings about one server's allow, deny and ignore.
type allowlist struct {
	address string
	server  *state.Server
	index   *policy.Index
	tools   state.Definitions // the malformed ones too
	hints   int               // how many more may be given: each costs a pass over the tools
}

func newAllowlist(address string, s *state.Server) *allowlist {
	return &allowlist{address, s, policy.New(s.Allowlist), itemsOf(&s.Catalog, state.KindTool), 20}
}

// isObserved is false for a server whose catalog has never been read, so that nothing can match.
func (a *allowlist) isObserved() bool { return a.server.Catalog.ProtocolVersion != "" }

func (a *allowlist) findings() []Finding {
	standing := a.standing()
	return slices.Concat(standing, untold(a.unmatchedBlocks(), standing), a.understatements(), a.literalStars())
}

func (a *allowlist) standing() []Finding {
	var findings []Finding
	for _, entry := range a.deadDenials() {
		findings = append(findings, a.unmatched("deny", entry))
	}
	for _, label := range a.deadRestrictions() {
		findings = append(findings, a.unmatched("allow", label))
	}
	return slices.Concat(findings, a.voidLimits(), a.broadIgnores())
}

// deadDenials returns the entries of deny that match no tool.
func (a *allowlist) deadDenials() []string { return a.dead(a.server.Allowlist.Deny, a.index.Denials) }

// deadAllows returns the labels of the allow blocks that match no tool.
func (a *allowlist) deadAllows() []string {
	return a.dead(slices.Sorted(maps.Keys(a.server.Allowlist.Allow)), a.index.Blocks)
}

// deadRestrictions returns those of the [allowlist.deadAllows] that would hold a tool back from what a pattern allows.
func (a *allowlist) deadRestrictions() []string {
	blocks := a.server.Allowlist.Allow
	if !slices.ContainsFunc(slices.Collect(maps.Keys(blocks)), glob.IsPattern) {
		return nil
	}
	var labels []string
	for label, block := range blocks {
		gated := slices.ContainsFunc(block.Effects, func(e state.Effect) bool { return e.Mutates() || e.Forbidden() })
		confirmed := block.Confirm != nil && *block.Confirm
		if gated || confirmed || len(block.Arguments) > 0 || block.Groups != nil || block.Expires != "" {
			labels = append(labels, label)
		}
	}
	slices.Sort(labels)
	return a.dead(labels, a.index.Blocks)
}

func (a *allowlist) dead(entries []string, matching func(tool string) []string) []string {
	if len(entries) == 0 || !a.isObserved() {
		return nil
	}
	live := make(map[string]bool)
	for tool := range a.tools {
		for _, entry := range matching(tool) {
			live[entry] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(entries), func(entry string) bool { return live[entry] })
}

func (a *allowlist) unmatched(keyword, entry string) Finding {
	f := unmatchedRule.about(a.address, state.KindRules, "", "%s %q matches no tool.%s",
		keyword, entry, a.hint(entry, a.tools))
	f.evidence = keyword + " " + entry
	return f
}

func (a *allowlist) hint(entry string, known state.Definitions) string {
	if a.hints == 0 {
		return ""
	}
	a.hints--
	return suggest.Hint(entry, maps.Keys(known))
}

func (a *allowlist) unmatchedBlocks() []Finding {
	findings := a.unmatchedPrompts()
	for _, label := range a.deadAllows() {
		findings = append(findings, a.unmatched("allow", label))
	}
	var tools []string
	for _, block := range a.server.Allowlist.Ignore {
		if block.Tool == "" {
			continue
		}
		tools = append(tools, block.Tool)
		if tool := a.tools[block.Tool]; tool != nil && definition.Parse(tool).At(block.Path).Kind() != '"' {
			findings = append(findings, unmatchedRule.about(a.address, state.KindRules, "",
				"ignore: %s has no string at %s.", block.Tool, block.Path))
		}
	}
	tools = slices.Compact(tools) // they are sorted
	for _, tool := range a.dead(tools, glob.NewSet(slices.Values(tools)).Matching) {
		findings = append(findings, a.unmatched("ignore", tool))
	}
	return findings
}

// unmatchedPrompts finds the allow_prompt blocks that allow nothing.
// Those of allow_resource cannot be judged: a server need not list what it lets be read.
func (a *allowlist) unmatchedPrompts() (findings []Finding) {
	prompts := slices.Sorted(maps.Keys(a.server.Catalog.Prompts))
	for _, label := range a.server.Allowlist.Prompts {
		matches := func(name string) bool { return glob.Match(label, name) }
		if a.isObserved() && !slices.ContainsFunc(prompts, matches) {
			f := unmatchedRule.about(a.address, state.KindRules, "", "allow_prompt %q matches no prompt.%s",
				label, a.hint(label, a.server.Catalog.Prompts))
			f.evidence = "allow_prompt " + label
			findings = append(findings, f)
		}
	}
	return findings
}

func (a *allowlist) broadIgnores() (findings []Finding) {
	for _, block := range a.server.Allowlist.Ignore {
		if definition.AdmitsFreeText(block.Pattern, a.ignored(block)...) {
			findings = append(findings, broadIgnore.about(a.address, state.KindRules, "",
				"ignore %q admits free text, so new sentences there would not be drift. "+
					"Bound it, and put in the words around what varies, as in \"zone [A-Za-z_/]{1,40}\".", block.Pattern))
		}
	}
	return slices.Compact(findings)
}

// ignored returns the locked strings that an ignore block is for.
func (a *allowlist) ignored(block state.Ignore) (texts []string) {
	switch {
	case block.Tool == "":
		return []string{exact.Text(a.server.Catalog.Instructions)}
	case !glob.IsPattern(block.Tool):
		return []string{definition.Parse(a.tools[block.Tool]).At(block.Path).Text()}
	}
	for name, tool := range a.tools {
		if glob.Match(block.Tool, name) {
			texts = append(texts, definition.Parse(tool).At(block.Path).Text())
		}
	}
	return texts
}

// understatements speaks only where the gate would treat a tool otherwise.
func (a *allowlist) understatements() (findings []Finding) {
	for _, name := range slices.Sorted(maps.Keys(a.server.Policies)) {
		granted := a.server.Policies[name]
		report := collect(&findings, a.address, state.KindTool, name)
		switch hints := definition.HintsOf(a.server.Catalog.Tools[name]); {
		case slices.ContainsFunc(granted.Effects, state.Effect.Forbidden):
		case hints.Writes && !granted.Mutates():
			report(effectsUnderstated, "", `Its annotations say that it writes, `+
				`but its effects let it run without --allow-mutation. Add "mutation".`)
		case hints.OpenWorld && !slices.Contains(granted.Effects, state.NetworkRead) && a.index.DeclaresEffects(name):
			report(effectsUnderstated, "", `Its annotations say that it reaches outside, `+
				`but its effects let it run under --offline. Add "network-read".`)
		}
	}
	return findings
}
