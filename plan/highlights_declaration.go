package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/definition"
	"github.com/mcpctl/mcpctl/internal/model/mask"
	"github.com/mcpctl/mcpctl/internal/model/policy"
	"github.com/mcpctl/mcpctl/internal/text/prose"
	"github.com/mcpctl/mcpctl/state"
)

// highlights returns those of the changes to a server's declaration, and of the policies of its tools.
func (s *serverDiff) highlights(changes []Change, items []item) (all []Highlight) {
	for _, c := range changes {
		h := newHighlighter(s.address, c.Kind, "", true)
		switch c.Kind {
		case state.KindServer, state.KindLaunch:
			s.start(h, c.Details)
		case state.KindRules:
			s.ignores(h)
		}
		for _, d := range c.Details {
			// A first pin by content gives a server nothing. It does show which install scripts it has.
			isRoutine := c.Kind == state.KindPins && (s.completesPin() || s.goesWithVersion(d))
			if !isRoutine || d.Rule == scriptAdded.ID {
				h.declared(d)
			}
		}
		all = append(all, h.all...)
	}
	return slices.Concat(all, s.policyHighlights(items), s.reach())
}

func (s *serverDiff) policyHighlights(items []item) (all []Highlight) {
	formerNames := make(map[string]string)
	for _, it := range items {
		if it.kind == state.KindTool && it.after != nil {
			formerNames[it.name] = it.formerName
		}
	}
	for _, tool := range union(s.before.Policies, s.after.Policies) {
		if s.after.Catalog.Tools[tool] == nil {
			continue // its own change says that it is gone
		}
		h := newHighlighter(s.address, state.KindTool, tool, true)
		s.policy(h, cmp.Or(formerNames[tool], tool))
		all = append(all, h.all...)
	}
	return all
}

// reach highlights the ways, besides its tools, in which a server and its callers now get at each other.
func (s *serverDiff) reach() []Highlight {
	h := newHighlighter(s.address, state.KindRules, "", true)
	gains := func(member string, before, after []string) {
		for _, pattern := range after {
			if !policy.Covers(before, pattern) {
				h.add(Grant, "/"+member, fmt.Sprintf("now serves the %s %q", member, prose.Clip(pattern, longestName)))
			}
		}
	}
	gains("prompts", s.before.Allowlist.Prompts, s.after.Allowlist.Prompts)
	gains("resources", s.before.Allowlist.Resources, s.after.Allowlist.Resources)
	if s.after.Options.Shared && !s.before.Options.Shared {
		h.add(Access, "/shared", "now lets all callers of a gateway see each other's state")
	}
	return h.all
}

// goesWithVersion reports whether a detail of the pins says no more than that the package has another version.
func (s *serverDiff) goesWithVersion(d Detail) bool {
	before, after := s.before.Pins.Package, s.after.Pins.Package
	moved := before.Version != after.Version && !before.IsZero() && !after.IsZero()
	return moved && strings.HasPrefix(d.Path, "/package/") && d.Path != "/package/version" && d.Rule != integrityChanged.ID
}

// policy highlights a tool's policy.
func (s *serverDiff) policy(h *highlighter, formerName string) {
	before, was := s.before.Policies[formerName]
	after, is := s.after.Policies[h.subject.Name]
	tool := s.after.Catalog.Tools[h.subject.Name]
	switch {
	case !is:
		h.add(Breaks, "", "is no longer allowed").rank = breaksEveryCall
	case !was && after.Mutates():
		h.add(Grant, "", "is now allowed, and may change things")
	case !was:
		h.add(Grant, "", "is now allowed").rank = 2
	case !policy.Within(after, before, tool):
		h.add(Grant, "", "has a looser policy").rank = 1
	case !policy.Within(before, after, tool):
		h.add(Breaks, "", "has a tighter policy").rank = breaksSomeCalls
	}
}

// start highlights what a server now runs or reaches, and the credentials that it did not have.
func (s *serverDiff) start(h *highlighter, details []Detail) {
	if s.isDeleted {
		return
	}
	had := s.before.Launch.Credentials()
	for _, name := range s.after.Launch.Credentials() {
		if _, found := slices.BinarySearch(had, name); !found {
			h.add(Access, "", "now gets the credential "+name)
		}
	}
	now := destination(s.after.Launch)
	switch {
	case s.isCreated:
		h.add(Access, "", "is new, and "+now).rank = 1
		return
	case now != destination(s.before.Launch):
		h.add(Access, "", "now "+now).rank = 1
		return
	}
	for _, d := range details {
		if d.Rule == launchChanged.ID && d.Message == "" {
			h.add(Access, d.Path, "changes "+prose.Clip(d.Path, longestName)).rank = 2
		}
	}
}

func (s *serverDiff) ignores(h *highlighter) {
	now := s.after.Allowlist.Ignore
	if len(definition.CommonIgnores(now, s.before.Allowlist.Ignore)) < len(now) {
		h.add(Grant, "/ignore", "may now change some text without a review").rank = 1
	}
}

// declared highlights one detail of a server, a launch, pins or rules.
func (h *highlighter) declared(d Detail) {
	switch {
	case d.Rule == treeChanged.ID && h.subject.Item == state.KindServer: // that it is new says as much
	case d.Message != "" && d.Rule != treeChanged.ID:
		h.add(Access, d.Path, clause(d.Message))
	case d.Rule == serverRemoved.ID:
		h.add(Breaks, "", "is gone").rank = breaksEveryCall
	case d.Rule == sandboxNarrowed.ID:
		h.add(Breaks, d.Path, "is confined more closely").rank = breaksSomeCalls
	case d.Rule == optionChanged.ID && d.Breaking:
		h.add(Breaks, d.Path, "has other names in the gateway").rank = breaksEveryCall
	case d.Rule == pinChanged.ID && d.Path == "/package/version":
		h.add(Access, d.Path, fmt.Sprintf("now runs version %s, not %s", short(d.After), short(d.Before))).rank = 1
	case h.subject.Item == state.KindPins:
		h.add(Access, d.Path, "runs other code").rank = 2
	}
}

// destination says what a launch runs or reaches, with no secret in it.
func destination(launch state.Launch) string {
	const longest = 120
	launch = mask.Launch(launch)
	if e := launch.Endpoint(); e != nil {
		return "connects to " + string(exact.Marshal(prose.Clip(string(e.URL), longest)))
	}
	var line []string
	if stdio := launch.Stdio; stdio != nil {
		line = append(line, stdio.Command)
		for _, arg := range stdio.Args {
			line = append(line, string(arg))
		}
	}
	// The end of a command names the file or package that runs.
	return "runs " + string(exact.Marshal(prose.ClipMiddle(strings.Join(line, " "), longest)))
}

// clause turns a sentence about a server into the words of a highlight.
func clause(sentence string) string {
	sentence = strings.TrimSuffix(sentence, ".")
	if rest, found := strings.CutPrefix(sentence, "It "); found {
		return rest
	}
	return strings.ToLower(sentence[:1]) + sentence[1:]
}
