package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/definition"
	"github.com/mcpctl/mcpctl/internal/model/policy"
	"github.com/mcpctl/mcpctl/internal/schema"
	"github.com/mcpctl/mcpctl/internal/schema/validate"
	"github.com/mcpctl/mcpctl/internal/text/glob"
	"github.com/mcpctl/mcpctl/internal/text/suggest"
	"github.com/mcpctl/mcpctl/state"
)

// An inspector makes the findings of one lock. It is safe for concurrent use.
type inspector struct {
	lock   *state.Lock
	names  func() *names
	faults sync.Map // a schema's digest to its error: the instances of a server have the same schemas
}

func newInspector(lock *state.Lock) *inspector {
	return &inspector{lock: lock, names: sync.OnceValue(func() *names { return indexNames(lock) })}
}

func (r Rule) about(server string, kind state.Kind, name, format string, args ...any) Finding {
	return Finding{Server: server, Kind: kind, Name: name, Rule: r.ID, Risk: r.Risk, Message: fmt.Sprintf(format, args...)}
}

// server returns the findings that do not come from one definition.
func (in *inspector) server(address string) []Finding {
	s := in.lock.Servers[address]
	if s == nil {
		return nil
	}
	findings := inspectLaunch(address, s.Launch)
	for _, m := range s.Catalog.Malformed {
		findings = append(findings, malformedItem.about(address, m.Kind, m.Name, "It is pinned only by its digest and can never be used: %s.", m.Reason))
	}
	findings = slices.Compact(findings)
	if s.Catalog.ProtocolVersion != "" { // else it has never been observed
		findings = append(findings, unmatched(address, s)...)
	}
	for _, tool := range slices.Sorted(maps.Keys(s.Policies)) {
		if problem := understatement(s, tool); problem != "" {
			findings = append(findings, effectsUnderstated.about(address, state.KindTool, tool, "%s", problem))
		}
	}
	return findings
}

func unmatched(address string, s *state.Server) (findings []Finding) {
	tools := itemsOf(&s.Catalog, state.KindTool)
	check := func(rule, pattern string) {
		if tools[pattern] != nil {
			return
		}
		for name := range tools {
			if glob.Match(pattern, name) {
				return
			}
		}
		findings = append(findings, unmatchedRule.about(address, state.KindRules, "", "%s %q matches no tool.%s", rule, pattern, suggest.Hint(pattern, maps.Keys(tools))))
	}
	for _, pattern := range slices.Sorted(maps.Keys(s.Allowlist.Allow)) {
		check("allow", pattern)
	}
	for _, pattern := range s.Allowlist.Deny {
		check("deny", pattern)
	}
	for _, rule := range s.Allowlist.Ignore {
		if rule.Tool != "" {
			check("ignore", rule.Tool)
		}
		if tool := tools[rule.Tool]; tool != nil && rule.Tool != "" && parse(tool).At(rule.Path).Kind() != '"' {
			findings = append(findings, unmatchedRule.about(address, state.KindRules, "", "ignore: %s has no string at %s.", rule.Tool, rule.Path))
		}
	}
	return findings
}

// understatement speaks only where the gate would treat the tool otherwise.
func understatement(s *state.Server, tool string) string {
	effects := s.Policies[tool].Effects
	if slices.ContainsFunc(effects, state.Effect.Forbidden) {
		return ""
	}
	switch hints := definition.HintsOf(s.Catalog.Tools[tool]); {
	case hints.Writes && !slices.ContainsFunc(effects, state.Effect.Mutates):
		return `Its annotations say that it writes, but its effects let it run without --allow-mutation. Add "mutation".`
	case hints.OpenWorld && !slices.Contains(effects, state.NetworkRead) && policy.New(s.Allowlist).DeclaresEffects(tool):
		return `Its annotations say that it reaches outside, but its effects let it run under --offline. Add "network-read".`
	}
	return ""
}

// item returns the findings of one definition, of whose schemas it compiles the named ones.
// A malformed one has none of these.
func (in *inspector) item(address string, kind state.Kind, name string, definition *exact.Node, schemas ...string) (findings []Finding) {
	report := collect(&findings, address, kind, name)
	in.inspectText(address, definition, report)
	if kind != state.KindTool || definition.Kind() != '{' {
		return findings
	}
	in.names().inspect(address, name, report)
	server := in.lock.Servers[address]
	for _, member := range schemas {
		if s := definition.Get(member); s != nil && s.Kind() != 'n' && !server.Policies[name].SkipValidation {
			if err := in.fault(s); err != nil {
				report(unusableSchema, "", "Its %s cannot be used, so calls are refused unless validate = false: %s.", member, strings.TrimSuffix(err.Error(), "."))
			}
		}
	}
	if server.Launch.HTTP != nil {
		if _, err := schema.Headers(definition.Get("inputSchema")); err != nil {
			report(unusableSchema, "", "It cannot be called over HTTP: %v.", err)
		}
	}
	return findings
}

func schemaMembers() []string { return []string{"inputSchema", "outputSchema"} }

func (in *inspector) fault(s *exact.Node) error {
	digest := exact.Digest(s.Raw)
	verdict, known := in.faults.Load(digest)
	if !known {
		_, verdict = validate.Compile(s, validate.Output)
		in.faults.Store(digest, verdict)
	}
	err, _ := verdict.(error)
	return err
}

// A reporter records a finding. Evidence is what makes it a new one, besides its message.
type reporter func(rule Rule, evidence, format string, args ...any)

// collect returns a reporter that appends findings about one item.
func collect(findings *[]Finding, address string, kind state.Kind, name string) reporter {
	return func(rule Rule, evidence, format string, args ...any) {
		f := rule.about(address, kind, name, format, args...)
		f.evidence = evidence
		*findings = append(*findings, f)
	}
}
