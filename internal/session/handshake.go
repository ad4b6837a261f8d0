package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/launch"
	"github.com/mcpctl/mcpctl/internal/wire"
	"github.com/mcpctl/mcpctl/state"
)

const (
	// lastStateful is the newest revision that starts with initialize.
	lastStateful = "2025-11-25"

	// probeTimeout is how long a server may ignore server/discover.
	probeTimeout = 3 * time.Second
)

// Options say how to connect.
type Options struct {
	*launch.Target

	Identity state.Identity
	// Forward is what the server is told that it may ask for.
	Forward []state.Input
	// Protocol, if set, is the only revision to accept.
	Protocol string
	// LastProtocol is the revision that the server spoke before, if any, which saves a probe.
	LastProtocol string
	// Timeout bounds the handshake, and each reading of the catalog.
	Timeout time.Duration
	// ShutdownTimeout is how long a child may take to exit once it has been asked to change something.
	ShutdownTimeout time.Duration

	Warn  func(message string)
	Trace func(line string) // may be nil
}

// A greeting is what a handshake established.
type greeting struct {
	version      string
	capabilities map[string][]byte
	info         []byte
	instructions []byte
}

func (g *greeting) offers(capability string) bool {
	value := string(g.capabilities[capability])
	return value != "" && value != "null"
}

func (s *Session) stateless() bool { return s.greeting.Load().version >= wire.Stateless }

// Connect reaches a server and shakes hands, in whichever revision it speaks.
func Connect(ctx context.Context, opts *Options) (*Session, error) {
	s, again, err := attempt(ctx, opts, opts.Timeout, true)
	if !again || ctx.Err() != nil {
		return s, err
	}
	// The likelier handshake gets the whole timeout, and the other a probe's share.
	limit := opts.Timeout
	if opts.LastProtocol != "" {
		limit = opts.probeLimit()
	}
	s, _, retryErr := attempt(ctx, opts, limit, false)
	if retryErr != nil && limit != opts.Timeout {
		return nil, err // the failure of the likelier one says more
	}
	return s, retryErr
}

func (o *Options) probeLimit() time.Duration { return min(probeTimeout, o.Timeout/2) }

// attempt opens a connection of its own, and closes it if the handshake fails. See [Session.shakeHands] for again.
func attempt(ctx context.Context, opts *Options, limit time.Duration, probe bool) (s *Session, again bool, err error) {
	ctx, cancel := withTimeout(ctx, limit)
	defer cancel()
	s, err = open(ctx, opts)
	if err != nil {
		return nil, false, opts.Secrets.Error(err)
	}
	again, err = s.shakeHands(ctx, probe)
	if err != nil {
		err = s.explain(err) // while the child's own exit can still be told from ours
		s.Close()
		return nil, again, err
	}
	return s, false, nil
}

// shakeHands tries the likelier kind of handshake, then the other. It asks to go
// again, without the probe, when that may have hung or killed an older server.
func (s *Session) shakeHands(ctx context.Context, probe bool) (again bool, err error) {
	switch pinned := s.opts.Protocol; {
	case pinned >= wire.Stateless:
		return false, s.discover(ctx)
	case pinned != "" || s.opts.Endpoint != nil && s.opts.Endpoint.SSE:
		return false, s.initialize(ctx)
	}
	last := s.opts.LastProtocol
	wasStateful := last != "" && last < wire.Stateless
	if !probe || wasStateful {
		refusal := s.initialize(ctx)
		if !declined(refusal) {
			return false, refusal
		}
		if err := s.discover(ctx); err != nil {
			return false, refusal
		}
		return false, nil
	}

	probeCtx := ctx
	if last == "" {
		var cancel context.CancelFunc
		probeCtx, cancel = withTimeout(ctx, s.opts.probeLimit())
		defer cancel()
	}
	err = s.discover(probeCtx)
	_, ignored := errors.AsType[*timeoutError](err)
	if declined(err) {
		err = s.initialize(ctx)
	}
	return ignored || errors.Is(err, errExited), err
}

var errNoCommonRevision = errors.New("the server speaks no protocol revision that mcpctl does")

// declined reports whether a server said no to one kind of handshake. A passing
// failure is not a no: it would silently change the revision.
func declined(err error) bool {
	if status, ok := errors.AsType[*statusError](err); ok {
		return !status.passing()
	}
	_, answered := errors.AsType[*RPCError](err)
	return answered || errors.Is(err, errNoCommonRevision)
}

// discover is the handshake of a stateless revision.
func (s *Session) discover(ctx context.Context) error {
	members, err := s.greet(ctx, "server/discover", nil, wire.Stateless)
	rpc, refused := errors.AsType[*RPCError](err)
	if refused && rpc.Code == mcp.CodeUnsupportedProtocolVersion && rpc.supports(wire.Stateless) {
		// The spec has us retry with a revision that the refusal lists.
		members, err = s.greet(ctx, "server/discover", nil, wire.Stateless)
	}
	if err != nil {
		return err
	}
	if !lists(members["supportedVersions"], wire.Stateless) {
		return errNoCommonRevision
	}
	meta, _ := exact.Members(members["_meta"])
	return s.accept(wire.Stateless, members, meta[mcp.MetaKeyServerInfo])
}

// lists reports whether a JSON array holds a revision.
func lists(array []byte, version string) bool {
	versions, _ := exact.Parse(array)
	return slices.ContainsFunc(versions.Elements(), func(v *exact.Node) bool { return v.Text() == version })
}

// initialize is the handshake of the revisions up to [lastStateful].
func (s *Session) initialize(ctx context.Context) error {
	params := fmt.Appendf(nil, `"protocolVersion":%q,"capabilities":%s,"clientInfo":%s`,
		cmp.Or(s.opts.Protocol, lastStateful), s.opts.capabilities(s.opts.Forward), s.opts.clientInfo())
	members, err := s.greet(ctx, "initialize", params, "")
	if err != nil {
		return err
	}
	version := exact.Text(members["protocolVersion"])
	switch {
	case version > lastStateful || !slices.Contains(wire.Revisions(), version):
		return fmt.Errorf(`%w (it offers "%s")`, errNoCommonRevision, s.opts.Secrets.Quote(version))
	case s.opts.Protocol != "" && version != s.opts.Protocol:
		return fmt.Errorf("the server speaks protocol %s, not %s; change or remove protocol_version",
			version, s.opts.Protocol)
	}
	if err := s.accept(version, members, members["serverInfo"]); err != nil {
		return err
	}
	if len(s.opts.Forward) > 0 {
		s.standalone() // a server may ask for roots as soon as it has the notification
	}
	return s.notify(ctx, "notifications/initialized", nil)
}

// greet sends the request of a handshake, and returns the members of its result with their secrets replaced.
func (s *Session) greet(ctx context.Context, method string, params []byte, version string) (map[string][]byte, error) {
	ctx, cancel := context.WithCancel(ctx) // its end frees an HTTP response stream
	defer cancel()
	result, err := s.request(ctx, method, params, &exchange{version: version, inputs: s.opts.Forward}, nil)
	if err != nil {
		return nil, err
	}
	result, _ = s.opts.Secrets.JSON(result)
	members, err := exact.Members(result)
	if err == nil {
		err = exact.CheckDepth(result)
	}
	if err != nil {
		return nil, fmt.Errorf("the answer to %s cannot be read: %w", method, err)
	}
	return members, nil
}

// accept records what a handshake established. Every later request goes by it.
func (s *Session) accept(version string, members map[string][]byte, info []byte) error {
	g := &greeting{version: version, info: info, instructions: members["instructions"]}
	if declared := members["capabilities"]; declared != nil && string(declared) != "null" {
		var err error
		g.capabilities, err = exact.Members(declared)
		if err != nil {
			return fmt.Errorf("the server's capabilities cannot be read: %w", err)
		}
	}
	s.greeting.Store(g)
	return nil
}

// meta is what a stateless request says in place of a handshake.
func (o *Options) meta(x *exchange) []byte {
	return fmt.Appendf(nil, `%q:%q,%q:%s,%q:%s`,
		mcp.MetaKeyProtocolVersion, x.version,
		mcp.MetaKeyClientInfo, o.clientInfo(),
		mcp.MetaKeyClientCapabilities, o.capabilities(x.inputs))
}

func (o *Options) clientInfo() []byte {
	name := exact.AppendQuote(nil, o.Identity.Name)
	version := exact.AppendQuote(nil, o.Identity.Version)
	return fmt.Appendf(nil, `{"name":%s,"version":%s}`, name, version)
}

// capabilities returns the declared ones. Of those that are forwarded, it has exactly the inputs that are given.
func (o *Options) capabilities(inputs []state.Input) []byte {
	if o.Identity.Capabilities == nil && len(inputs) == 0 {
		return []byte("{}")
	}
	all, _ := exact.Parse(o.Identity.Capabilities) // it may be absent
	all = cmp.Or(all, exact.Object())
	for _, input := range o.Forward {
		var capability *exact.Node
		if slices.Contains(inputs, input) {
			capability = cmp.Or(all.Get(string(input)), exact.Object())
		}
		all = all.With(string(input), capability)
	}
	return exact.Compact(all.Raw)
}
