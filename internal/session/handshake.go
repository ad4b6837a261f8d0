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

// lastStateful is the newest revision that starts with initialize.
const lastStateful = "2025-11-25"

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
	at           time.Time
	version      string
	capabilities map[string][]byte
	info         []byte
	instructions []byte
}

func (g *greeting) offers(capability string) bool { return !isAbsent(g.capabilities[capability]) }

func (s *Session) stateless() bool { return s.greeting.Load().version >= wire.Stateless }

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
		cmp.Or(s.opts.Protocol, lastStateful), s.opts.capabilities(s.opts.Forward, lastStateful), s.opts.clientInfo())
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
	x := &exchange{version: version, inputs: s.opts.Forward}
	result, err := s.read(ctx, method, params, x)
	if err != nil && s.opts.Endpoint != nil && !x.left.Load() {
		return nil, unsent{err}
	}
	if err != nil {
		return nil, err
	}
	text, _ := s.opts.Secrets.JSON(result.Raw)
	members, err := exact.Members(text)
	if err == nil {
		err = exact.CheckDepth(text)
	}
	if err != nil {
		return nil, fmt.Errorf("the answer to %s cannot be read: %w", method, err)
	}
	return members, nil
}

// accept records what a handshake established. Every later request goes by it.
func (s *Session) accept(version string, members map[string][]byte, info []byte) error {
	g := &greeting{at: time.Now(), version: version, info: info, instructions: members["instructions"]}
	if declared := members["capabilities"]; !isAbsent(declared) {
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
		mcp.MetaKeyClientCapabilities, o.capabilities(x.inputs, x.version))
}

func (o *Options) clientInfo() []byte {
	name := exact.AppendQuote(nil, o.Identity.Name)
	version := exact.AppendQuote(nil, o.Identity.Version)
	return fmt.Appendf(nil, `{"name":%s,"version":%s}`, name, version)
}

// capabilities returns the declared ones. Of those that are forwarded, it has exactly the inputs that are given.
func (o *Options) capabilities(inputs []state.Input, version string) []byte {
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
		if capability != nil && input == state.Roots && version < wire.Stateless {
			capability = capability.With("listChanged", &exact.Node{Raw: []byte("true")})
		}
		all = all.With(string(input), capability)
	}
	return exact.Compact(all.Raw)
}
