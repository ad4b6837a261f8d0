package mcpclient

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/definition"
	"github.com/mcpctl/mcpctl/internal/model/limit"
	"github.com/mcpctl/mcpctl/internal/schema"
	"github.com/mcpctl/mcpctl/internal/schema/validate"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/internal/text/suggest"
	"github.com/mcpctl/mcpctl/state"
)

// An approval is a tool, or a prompt or resource, that both the lock and the configuration allow.
type approval struct {
	Tool
	server  *server
	address string // SERVER/TOOL, fit to print
	headers []schema.Header

	digest        func() string
	limits        func() (limit.Set, error)
	input, output lazyValidator
	verdict       atomic.Pointer[verdict]
}

// A lazyValidator compiles a schema on first use. It returns nil, nil if there is nothing to check.
type lazyValidator func() (*validate.Validator, error)

func (s *server) approve(name string) (*approval, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if a := s.approvals[name]; a != nil {
		return a, nil
	}
	a := &approval{
		Tool:   Tool{Server: s.address, Name: name, Definition: s.locked.Catalog.Tools[name]},
		server: s, address: s.address + "/" + hidden.Escape(name),
	}
	if err := a.decide(); err != nil {
		return nil, err
	}
	if err := s.vet(name, a.address); err != nil {
		return nil, err
	}
	if err := a.prepare(); err != nil {
		return nil, err
	}
	s.approvals[name] = a
	return a, nil
}

// decide sets the policy, or says why the tool has none. What no apply could mend comes first.
func (a *approval) decide() error {
	s := a.server
	locked, isLocked := s.locked.Policies[a.Name]
	wanted, allowed := s.allowlist.Policy(a.Name, a.Definition)
	if s.declared == nil && isLocked {
		wanted, allowed = locked, true // alone, the lock's policies are the last word
	}
	if !allowed {
		return a.notAllowed()
	}
	if malformed, is := s.locked.Catalog.MalformedTool(a.Name); is {
		return failure(StatusRefused, "%s is malformed (%s) and can never be called",
			a.address, hidden.Escape(malformed.Reason))
	}
	if unknown := s.allowlist.Void(a.Name, wanted, a.Definition); unknown != nil && a.Definition != nil {
		return a.limitsNothing(unknown[0])
	}

	switch {
	case s.unapproved != nil:
		return s.unapproved
	case a.Definition == nil && s.isNamed(a.Name):
		return failure(StatusDrift, "%s is allowed, but the server did not list it when it was locked", a.address).
			advise(`Nothing was sent.` + a.hint() + ` "mcpctl plan" shows whether it does now. A tool that is listed only ` +
				`after some call cannot be locked: start the server in a way that lists it at once.`)
	case !isLocked:
		return failure(StatusDrift, "%s is not yet approved in the lock", a.address).advise(applyAdvice + a.hint())
	case !agree(locked, wanted):
		return failure(StatusDrift, "the policy of %s is not the locked one", a.address).advise(reviewAdvice)
	}
	a.Policy = locked
	if s.declared != nil && s.allowlist.DeclaresEffects(a.Name) {
		a.Policy = wanted // which settles an undecided one
	}
	return nil
}

// isNamed reports whether the lock has an allow block with a tool's exact name.
func (s *server) isNamed(tool string) bool {
	_, named := s.locked.Allowlist.Allow[tool]
	return named
}

// agree reports whether the configuration wants the locked policy.
// An undecided one agrees with both ways to settle it: as a mutation, and as having no effects.
func agree(locked, wanted state.Policy) bool {
	if locked.Undecided && (len(wanted.Effects) == 0 || slices.Equal(wanted.Effects, []state.Effect{state.Mutation})) {
		wanted.Effects = nil
		wanted.Undecided = true
	}
	wanted.Reason = locked.Reason // it permits nothing
	return locked.Equal(wanted)
}

func (a *approval) notAllowed() error {
	allowlist := a.server.allowlist
	if allowlist.Denials(a.Name) != nil {
		return failure(StatusRefused, "%s is not allowed: deny matches it", a.address)
	}
	if unknown := allowlist.Unfit(a.Name, a.Definition); len(unknown) > 0 {
		return a.limitsNothing(unknown[0])
	}
	return failure(StatusRefused, "%s is not allowed", a.address).
		advise("Nothing was sent." + a.hint() + ` To allow it, add an allow block for it and run "mcpctl apply".`)
}

// limitsNothing refuses a tool whose limit a caller could meet with an argument that the tool never reads.
func (a *approval) limitsNothing(parameter string) error {
	input := definition.Parse(a.Definition).Get("inputSchema")
	return failure(StatusRefused, "%s is not allowed: its policy limits %q, and it has no such parameter",
		a.address, parameter).
		advise("Nothing was sent." + limit.Hint(parameter, input) +
			` Correct arguments in its allow block, and run "mcpctl apply".`).
		as(errVoidLimit)
}

// hint suggests a name for a tool that the lock does not know.
func (a *approval) hint() string {
	if a.Definition != nil {
		return ""
	}
	return suggest.Hint(a.Name, maps.Keys(a.server.locked.Policies))
}

// prepare leaves all that is costly until a call needs it.
func (a *approval) prepare() error {
	tree := sync.OnceValue(func() *exact.Node { return definition.Parse(a.Definition) })
	a.digest = sync.OnceValue(func() string { return definition.Digest(state.KindTool, a.Definition) })
	a.limits = sync.OnceValues(func() (limit.Set, error) { return a.newLimits(tree) })
	a.input = a.validator(tree, "inputSchema", validate.Input)
	a.output = a.validator(tree, "outputSchema", validate.Output)
	if a.server.locked.Launch.HTTP == nil {
		return nil
	}
	headers, err := schema.Headers(tree().Get("inputSchema"))
	if err != nil {
		return failure(StatusRefused, "%s cannot be called over HTTP: %v", a.address, err)
	}
	a.headers = headers
	return nil
}

func (a *approval) validator(tree func() *exact.Node, member string, use validate.Use) lazyValidator {
	return sync.OnceValues(func() (*validate.Validator, error) {
		s := tree().Get(member)
		if a.Policy.SkipValidation || s == nil || s.Kind() == 'n' {
			return nil, nil
		}
		v, err := validate.Compile(s, use)
		if err != nil {
			return nil, failure(StatusRefused, "the locked %s of %s cannot be used: %s",
				member, a.address, hidden.Escape(err.Error())).
				advise("Nothing was sent. To call the tool unchecked, set validate = false in its allow block.")
		}
		return v, nil
	})
}
