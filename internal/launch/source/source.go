// Package source knows where the code of a launch comes from: npm, PyPI, a Go module or an image.
// Each ecosystem has a file that reads its launchers, and those that can be pinned have a package below this one.
package source

import (
	"context"

	"github.com/mcpctl/mcpctl/internal/launch/source/machine"
	"github.com/mcpctl/mcpctl/state"
)

// Code is what a launch says of the code that it runs. The zero value is a program that is simply there.
type Code struct {
	// Package is what mcpctl pins, and runs in place of the launcher. It is nil for a launch that runs as written.
	Package Package
	// Container is true if the command is only the client of an engine, which runs the server elsewhere.
	Container bool
	// Digested is true if the launch itself names its code by content.
	Digested bool

	// Each remark is a sentence for a finding, or empty.
	Floating      string // it may run other code tomorrow
	NotUnderstood string // a form that cannot be pinned
	DockerFlags   string
}

// A Package is code in a registry, as a launch asks for it. No method runs any of it, but for install scripts.
// One that needs the network fails with [machine.ErrOffline] or [machine.ErrNotCached] where it may not use it.
type Package interface {
	// Spec is the request as it is written, such as "name@^1". A pin of another spec is not this launch's.
	Spec() string
	// Resolve returns the pin of what the spec means now. If dated is a pin of lock format 1, it completes that one.
	Resolve(ctx context.Context, m machine.Machine, dated state.Package) (state.Package, error)
	// Review returns what the registry now says. That is the pin with other digests if anything in it was replaced,
	// else the release that the spec now means, without its tree, and else the pin itself.
	Review(ctx context.Context, m machine.Machine, pinned state.Package) (state.Package, error)
	// Newest returns the latest version, whatever the spec allows. It is never an earlier one than is pinned.
	Newest(ctx context.Context, m machine.Machine, pinned state.Package) (version string, err error)
	// Install fetches a pin unless the cache has it, and fails with [machine.ErrReplaced] for any other content.
	Install(ctx context.Context, m machine.Machine, pinned state.Package) (fetched bool, err error)
	// Program returns what to run, having installed what that needs.
	Program(ctx context.Context, m machine.Machine, pinned state.Package) (machine.Program, error)
}

// Of reads a launch. It starts nothing. s may be nil.
func Of(s *state.Stdio) Code {
	if s == nil {
		return Code{}
	}
	line := newCommandLine(s)
	for _, ecosystem := range []func(commandLine) (Code, bool){node, python, goModule, container} {
		if code, recognised := ecosystem(line); recognised {
			return code
		}
	}
	return Code{}
}
