package mcpclient

import (
	"cmp"
	"io"
	"log/slog"
	"os"
	"slices"
	"time"

	"github.com/mcpctl/mcpctl/internal/launch"
	"github.com/mcpctl/mcpctl/internal/version"
	"github.com/mcpctl/mcpctl/state"
)

// Options configure a [Client]. The zero value, like a nil *Options, is safe and works.
type Options struct {
	// Config, if set, can only narrow what the lock allows.
	Config *state.Config
	// Dir is where the relative paths of a launch start.
	// The default is the folder of Config, else that of the lock file.
	Dir string
	// Environ is where credentials and inherited environment variables are read from.
	// The default is [os.Environ], as it is whenever a server is started.
	Environ []string

	// AllowMutation makes tools that change something available.
	AllowMutation bool
	// AllowMutationOf does so for only some tools. Each is SERVER or SERVER/TOOL, where * matches any run of characters.
	AllowMutationOf []string
	// Offline refuses HTTP servers, and tools that read the network.
	Offline bool
	// Reveal leaves credentials in results. They are never left in errors.
	Reveal bool

	// Name and Version are given in the handshake, unless the launch has a client block.
	Name, Version string

	// MaxChildren bounds the child processes. The default is 20.
	MaxChildren int
	// MaxChildrenPerCaller, if positive, bounds the children of the callers that have one [Caller.Name].
	MaxChildrenPerCaller int
	// MaxCalls bounds the calls in flight on a connection to a server that has no max_concurrency. The default is 10.
	MaxCalls int
	// IdleTimeout is how long an unused connection is kept. The default is 5 minutes.
	IdleTimeout time.Duration
	// Recheck is how old the last comparison with the live server may be when a
	// call is sent. The default is 5 seconds; [EveryCall] compares before each.
	Recheck time.Duration

	// AuditLog names a file to which each decision is appended.
	// A call that cannot be recorded is not made.
	AuditLog string
	// Trace gets each message that is sent or received, with secrets replaced.
	// Writes come from several goroutines, a line at a time.
	Trace io.Writer
	// Log, if set, is told when a connection opens, closes or is lost, and gets each line
	// that a child writes to stderr, with secrets replaced.
	Log *slog.Logger
	// Vet, if set, is asked once for each lock about a tool that it approves. An error refuses the tool, and says why.
	Vet func(address string, locked *state.Server, tool string) error
	// Hold, if set, is asked before a server is started or contacted. An error keeps it from that.
	Hold func(address string, locked *state.Server) error
	// EmptyDir, if set, is asked whether a child starts in an empty folder, and not in its dir.
	EmptyDir func(address string, locked *state.Server) bool
	// Warn, if set, is told what a person should know although no call fails for it, such as a host that
	// a sandbox has blocked. It is called from several goroutines. Its message holds no secret.
	Warn func(server, message string)
}

// EveryCall is the value of [Options.Recheck] that compares before each call.
const EveryCall time.Duration = -1

// The defaults of [Options].
const (
	DefaultMaxChildren = 20
	DefaultMaxCalls    = 10
	DefaultIdleTimeout = 5 * time.Minute
	DefaultRecheck     = 5 * time.Second
)

func (o *Options) withDefaults() Options {
	opts := *cmp.Or(o, new(Options))
	if opts.Config != nil {
		opts.Dir = cmp.Or(opts.Dir, opts.Config.Dir)
	}
	if opts.Warn == nil {
		opts.Warn = func(string, string) {}
	}
	opts.Name = cmp.Or(opts.Name, "mcpctl")
	opts.Version = cmp.Or(opts.Version, version.String())
	opts.MaxChildren = cmp.Or(max(opts.MaxChildren, 0), DefaultMaxChildren)
	opts.MaxCalls = cmp.Or(max(opts.MaxCalls, 0), DefaultMaxCalls)
	opts.IdleTimeout = cmp.Or(max(opts.IdleTimeout, 0), DefaultIdleTimeout)
	opts.Recheck = cmp.Or(opts.Recheck, DefaultRecheck)
	return opts
}

// launcher returns how a run with these options starts a server. declared may be nil.
func (o *Options) launcher(address string, l state.Launch, declared *state.Declared) *launch.Server {
	// A connection keeps its launch, which must not keep the text of the whole lock.
	l.Client.Capabilities = slices.Clone(l.Client.Capabilities)
	server := &launch.Server{Address: address, Launch: &l, Dir: o.Dir, Env: o.Environ, Offline: o.Offline}
	server.Warn = func(message string) { o.Warn(address, message) }
	server.Blocked = server.Warn
	if o.Environ == nil {
		server.Env = os.Environ()
	}
	if declared != nil {
		server.Labels = declared.Source.Credentials
	}
	return server
}
