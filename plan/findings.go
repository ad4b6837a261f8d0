package plan

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/schema"
	"github.com/mcpctl/mcpctl/internal/schema/validate"
	"github.com/mcpctl/mcpctl/state"
)

// An inspector makes the findings of one lock. It is safe for concurrent use.
type inspector struct {
	lock    *state.Lock
	names   func() *names
	clashes func() map[string][]Finding
	faults  sync.Map // a schema's digest to its error: the instances of a server have the same schemas
}

func newInspector(lock *state.Lock) *inspector {
	return &inspector{
		lock:    lock,
		names:   sync.OnceValue(func() *names { return indexNames(lock) }),
		clashes: sync.OnceValue(func() map[string][]Finding { return findClashes(lock) }),
	}
}

func (r Rule) about(server string, kind state.Kind, name, format string, args ...any) Finding {
	message := fmt.Sprintf(format, args...)
	return Finding{Server: server, Kind: kind, Name: name, Rule: r.ID, Risk: r.Risk, Message: message}
}

// server returns the findings that do not come from one definition.
func (in *inspector) server(address string) []Finding {
	s := in.lock.Servers[address]
	if s == nil {
		return nil
	}
	findings := inspectLaunch(address, s.Launch)
	for _, m := range s.Catalog.Malformed {
		findings = append(findings, malformedItem.about(address, m.Kind, m.Name,
			"It is pinned only by its digest and can never be used: %s.", m.Reason))
	}
	return slices.Concat(slices.Compact(findings), newAllowlist(address, s).findings(), in.clashes()[address])
}

// item returns the findings of one definition, of whose schemas it compiles the named ones.
// A malformed one has none of these.
func (in *inspector) item(address string, kind state.Kind, name string, definition *exact.Node, schemas ...string) (
	findings []Finding,
) {
	report := collect(&findings, address, kind, name)
	in.inspectText(address, definition, report)
	if kind != state.KindTool || definition.Kind() != '{' {
		return findings
	}
	in.names().inspect(address, name, report)
	server := in.lock.Servers[address]
	for _, member := range schemas {
		s := definition.Get(member)
		if s == nil || s.Kind() == 'n' || server.Policies[name].SkipValidation {
			continue
		}
		if err := in.fault(s); err != nil {
			report(unusableSchema, "", "Its %s cannot be used, so calls are refused unless validate = false: %s.",
				member, strings.TrimSuffix(err.Error(), "."))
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

// fault returns why a schema cannot be compiled, or nil.
func (in *inspector) fault(s *exact.Node) error {
	digest := exact.Digest(s.Raw)
	verdict, known := in.faults.Load(digest)
	if !known {
		_, verdict = validate.Check(s)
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
