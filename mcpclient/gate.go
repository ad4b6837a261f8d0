package mcpclient

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/definition"
	"github.com/mcpctl/mcpctl/internal/model/policy"
	"github.com/mcpctl/mcpctl/internal/schema"
	"github.com/mcpctl/mcpctl/internal/schema/validate"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/internal/text/suggest"
	"github.com/mcpctl/mcpctl/state"
)

// A gate decides all that can be decided from one lock and configuration,
// without a connection. It works out each server and tool once, on first use.
type gate struct {
	lock     *state.Lock
	config   *state.Config // may be nil
	opts     *Options
	replaced atomic.Bool

	mu        sync.Mutex
	servers   map[string]*server
	approvals map[[2]string]*approval
}

func newGate(lock *state.Lock, config *state.Config, opts *Options) *gate {
	return &gate{lock: lock, config: config, opts: opts, servers: map[string]*server{}, approvals: map[[2]string]*approval{}}
}

// A server is what the lock and the configuration say of one address.
type server struct {
	gate       *gate
	address    string
	locked     *state.Server   // empty if it is not locked
	declared   *state.Declared // nil without a configuration
	ignores    *definition.Ignores
	unapproved error        // why nothing may be started, whatever the tool
	pinned     func() error // compares its files with their pins, once
}

func (s *server) rules() state.Allowlist {
	if s.declared != nil {
		return s.declared.Allowlist
	}
	return s.locked.Allowlist
}

func (g *gate) server(address string) (*server, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if s := g.servers[address]; s != nil {
		return s, nil
	}
	locked := g.lock.Servers[address]
	s := &server{gate: g, address: address, locked: cmp.Or(locked, new(state.Server))}
	known := maps.Keys(g.lock.Servers)
	if g.config != nil {
		s.declared, known = g.config.Servers[address], maps.Keys(g.config.Servers)
	}
	switch {
	case locked == nil && s.declared == nil:
		return nil, failure(StatusError, "there is no server %q.%s", address, suggest.Hint(address, known))
	case g.config != nil && s.declared == nil:
		return nil, failure(StatusRefused, "server %s is no longer in the configuration", address)
	case locked == nil:
		s.unapproved = failure(StatusDrift, "server %s is not in the lock yet", address).advise(applyAdvice)
	case s.declared != nil && !s.declared.Launch.Equal(&locked.Launch):
		s.unapproved = failure(StatusDrift, "the launch of %s is not the locked one", address).advise(reviewAdvice)
	}
	s.ignores = definition.ActiveIgnores(s.locked.Allowlist, s.rules())
	s.pinned = sync.OnceValue(func() error { return s.checkPins(g.opts.Dir) })
	g.servers[address] = s
	return s, nil
}

// An approval is a tool that both the lock and the configuration allow.
type approval struct {
	Tool
	server  *server
	address string // SERVER/TOOL, fit to print
	headers []schema.Header

	digest        func() string
	input, output func() (*validate.Validator, error) // nil, nil if there is nothing to check
}

// admit is the part of the gate that comes before any connection.
func (g *gate) admit(server, tool string, arguments json.RawMessage) (*approval, *exact.Node, error) {
	a, err := g.approve(server, tool)
	if err != nil {
		return nil, nil, err
	}
	if err := g.available(a); err != nil {
		return a, nil, err
	}
	parsed, err := a.checkArguments(arguments)
	return a, parsed, err
}

func (g *gate) approve(address, name string) (*approval, error) {
	key := [2]string{address, name}
	g.mu.Lock()
	a := g.approvals[key]
	g.mu.Unlock()
	if a != nil {
		return a, nil
	}
	s, err := g.server(address)
	if err != nil {
		return nil, err
	}
	if a, err = s.approve(name); err != nil {
		return nil, err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.approvals[key] = cmp.Or(g.approvals[key], a)
	return g.approvals[key], nil
}

func (s *server) approve(name string) (*approval, error) {
	address := s.address + "/" + hidden.Escape(name)
	locked := s.locked.Catalog.Tools[name]
	granted, approved := s.locked.Policies[name]
	declared, allowed := granted, approved || policy.New(s.locked.Allowlist).Admits(name)
	if s.declared != nil {
		declared, allowed = policy.New(s.declared.Allowlist).Policy(name, locked)
	}
	hint := func() string {
		if locked != nil {
			return ""
		}
		return suggest.Hint(name, maps.Keys(s.locked.Policies))
	}
	malformed, isMalformed := s.locked.Catalog.MalformedTool(name)
	switch {
	case !allowed && policy.New(s.rules()).Denials(name) != nil:
		return nil, failure(StatusRefused, "%s is not allowed: deny matches it", address)
	case !allowed:
		return nil, failure(StatusRefused, "%s is not allowed", address).
			advise(fmt.Sprintf(`Nothing was sent.%s To allow it, add an allow block for it and run "mcpctl apply".`, hint()))
	case isMalformed:
		return nil, failure(StatusRefused, "%s is malformed (%s) and can never be called", address, hidden.Escape(malformed.Reason))
	case s.unapproved != nil:
		return nil, s.unapproved
	case !approved:
		return nil, failure(StatusDrift, "%s is not yet approved in the lock", address).advise(applyAdvice + hint())
	case !declared.Equal(granted):
		return nil, failure(StatusDrift, "the policy of %s is not the locked one", address).advise(reviewAdvice)
	}

	a := &approval{Tool: Tool{s.address, name, json.RawMessage(locked), granted}, server: s, address: address}
	tree := sync.OnceValue(func() *exact.Node {
		node, _ := exact.Parse(locked) // the lock has been checked
		return node
	})
	a.digest = sync.OnceValue(func() string { return definition.Digest(state.KindTool, locked) })
	a.input, a.output = a.validator(tree, "inputSchema", validate.Input), a.validator(tree, "outputSchema", validate.Output)
	if s.locked.Launch.HTTP != nil {
		var err error
		if a.headers, err = schema.Headers(tree().Get("inputSchema")); err != nil {
			return nil, failure(StatusRefused, "%s cannot be called over HTTP: %v", address, err)
		}
	}
	return a, nil
}

func (a *approval) validator(tree func() *exact.Node, member string, use validate.Use) func() (*validate.Validator, error) {
	return sync.OnceValues(func() (*validate.Validator, error) {
		s := tree().Get(member)
		if a.Policy.SkipValidation || s == nil || s.Kind() == 'n' {
			return nil, nil
		}
		v, err := validate.Compile(s, use)
		if err != nil {
			return nil, failure(StatusRefused, "the locked %s of %s cannot be used: %s", member, a.address, hidden.Escape(err.Error())).
				advise("Nothing was sent. To call the tool unchecked, set validate = false in its allow block.")
		}
		return v, nil
	})
}

// available applies the effect flags.
func (g *gate) available(a *approval) error {
	effects := a.Policy.Effects
	if i := slices.IndexFunc(effects, state.Effect.Forbidden); i >= 0 {
		return failure(StatusRefused, "%s has the effect %q, which is never available", a.address, effects[i])
	}
	if i := slices.IndexFunc(effects, state.Effect.Mutates); i >= 0 && !g.opts.AllowMutation {
		return failure(StatusRefused, "%s has the effect %q, which needs --allow-mutation", a.address, effects[i])
	}
	if g.opts.Offline && slices.Contains(effects, state.NetworkRead) {
		return failure(StatusRefused, "%s has the effect %q, which --offline rules out", a.address, state.NetworkRead)
	}
	return g.reachable(a.server)
}

func (g *gate) reachable(s *server) error { return checkOffline(g.opts, s.address, &s.locked.Launch) }

func checkOffline(opts *Options, address string, launch *state.Launch) error {
	if opts.Offline && launch.Endpoint() != nil {
		return failure(StatusRefused, "%s is reached over HTTP, which --offline rules out", address)
	}
	return nil
}
