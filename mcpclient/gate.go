package mcpclient

import (
	"cmp"
	"maps"
	"strconv"
	"sync"
	"time"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/launch"
	"github.com/mcpctl/mcpctl/internal/model/confinement"
	"github.com/mcpctl/mcpctl/internal/model/definition"
	"github.com/mcpctl/mcpctl/internal/model/policy"
	"github.com/mcpctl/mcpctl/internal/text/suggest"
	"github.com/mcpctl/mcpctl/state"
)

// A gate decides all that can be decided from one lock and configuration, without a connection.
// It works out each server and tool once, on first use.
type gate struct {
	lock      *state.Lock
	config    *state.Config // may be nil
	opts      *Options
	since     time.Time
	replaced  chan struct{} // closed by a reload
	suspended bool          // see [Client.Suspend]

	mu      sync.Mutex
	servers map[string]*server
}

func newGate(lock *state.Lock, config *state.Config, opts *Options) *gate {
	g := &gate{
		lock: lock, config: config, opts: opts,
		since: time.Now(), replaced: make(chan struct{}), servers: make(map[string]*server),
	}
	g.warnOfIdlePatterns()
	return g
}

func (g *gate) approveRequest(r *request) (*approval, error) {
	s, err := g.server(r.server)
	if err != nil {
		return nil, err
	}
	if r.method != methodCall {
		return s.approveContent(r.kind, r.name)
	}
	return s.approve(r.name)
}

func (g *gate) approve(address, tool string) (*approval, error) {
	s, err := g.server(address)
	if err != nil {
		return nil, err
	}
	return s.approve(tool)
}

func (g *gate) isReplaced() bool {
	select {
	case <-g.replaced:
		return true
	default:
		return false
	}
}

// A server is what the lock and the configuration say of one address.
type server struct {
	gate     *gate
	address  string
	locked   *state.Server   // empty if it is not locked
	declared *state.Declared // nil without a configuration

	allowlist  *policy.Index // the declared one, or else the locked one
	ignores    *definition.Ignores
	unapproved error // why nothing may be started, whatever the tool

	verified func() error  // compares its files with their pins
	version  func() string // identifies what a connection to it is started as

	mu        sync.Mutex
	approvals map[string]*approval
}

func (g *gate) server(address string) (*server, error) {
	if g.suspended {
		return nil, failure(StatusNotSent, "calls are suspended until the configuration and the lock can be used")
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if s := g.servers[address]; s != nil {
		return s, nil
	}
	locked := g.lock.Servers[address]
	var declared *state.Declared
	known := maps.Keys(g.lock.Servers)
	if g.config != nil {
		declared = g.config.Servers[address]
		known = maps.Keys(g.config.Servers)
	}
	switch {
	case locked == nil && declared == nil:
		return nil, failure(StatusError, "there is no server %q.%s", address, suggest.Hint(address, known))
	case g.config != nil && declared == nil:
		return nil, failure(StatusRefused, "server %s is no longer in the configuration", address)
	}
	g.servers[address] = g.newServer(address, locked, declared)
	return g.servers[address], nil
}

func (g *gate) newServer(address string, locked *state.Server, declared *state.Declared) *server {
	s := &server{
		gate: g, address: address, locked: cmp.Or(locked, new(state.Server)), declared: declared,
		approvals: make(map[string]*approval),
	}
	switch {
	case locked == nil:
		s.unapproved = failure(StatusDrift, "server %s is not in the lock yet", address).advise(applyAdvice)
	case declared != nil && !declared.Launch.Equal(&locked.Launch):
		s.unapproved = failure(StatusDrift, "the launch of %s is not the locked one", address).advise(reviewAdvice)
	default:
		s.unapproved = s.vet("", "server "+address)
	}

	list := s.locked.Allowlist
	if declared != nil {
		list = declared.Allowlist
	}
	s.allowlist = policy.New(list)
	s.ignores = definition.ActiveIgnores(s.locked.Allowlist, list)
	s.verified = sync.OnceValue(func() error { return fromLaunch(launch.Verify(g.opts.Dir, address, s.locked)) })
	s.version = sync.OnceValue(func() string {
		code := exact.Marshal(state.Server{Launch: s.locked.Launch, Pins: s.locked.Pins})
		return exact.Digest(strconv.AppendBool(code, s.writable()))
	})
	return s
}

// vet lets the application refuse what the lock approves: a tool or, for "", the whole server.
func (s *server) vet(tool, subject string) error {
	if s.gate.opts.Vet == nil {
		return nil
	}
	if err := s.gate.opts.Vet(s.address, s.locked, tool); err != nil {
		return failure(StatusRefused, "%s is refused", subject).because(err).as(errVetoed)
	}
	return nil
}

// writable reports whether a sandbox lets the server write: only if this run may call a tool that changes something.
func (s *server) writable() bool {
	sandbox := confinement.Of(s.locked.Launch)
	if sandbox == nil || len(sandbox.Write) == 0 {
		return false
	}
	for name := range s.locked.Policies {
		if !s.gate.opts.mayMutate(s.address, name) {
			continue
		}
		if a, err := s.approve(name); err == nil && a.Policy.Mutates() && a.available() == nil {
			return true
		}
	}
	return false
}

// shared reports whether all callers use one connection. The configuration can take that back, but not grant it.
func (s *server) shared() bool {
	return s.locked.Options.Shared && (s.declared == nil || s.declared.Options.Shared)
}

func (s *server) reachable() error { return s.reachableUnder(s.gate.opts) }

func checkOffline(opts *Options, address string, l *state.Launch) error {
	if opts.Offline && l.Endpoint() != nil {
		return failure(StatusRefused, "%s is reached over HTTP, and this run is offline", address).as(ErrOffline)
	}
	return nil
}
