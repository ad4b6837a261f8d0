// Package source knows where the code of a launch comes from: npm, PyPI, a Go module or an image.
// Each ecosystem has a file of its own.
package source

import (
	"context"
	"errors"

	"github.com/mcpctl/mcpctl/internal/environ"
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

// A Package is a release in a registry, as a launch asks for it.
type Package interface {
	// Spec is the request as it is written, such as "name@^1".
	Spec() string
	// IsExact reports whether the spec names one version.
	IsExact() bool
	// Resolve returns the release that the spec means now: locked itself, if that still is it. It runs none of it.
	Resolve(ctx context.Context, m Machine, locked state.Package) (state.Package, error)
	// Install returns the program of a pinned release, which it fetches if the cache lacks it.
	Install(ctx context.Context, m Machine, pinned state.Package) (Program, error)
}

// A Machine is where packages are fetched.
type Machine struct {
	Cache string
	// Env has the user's settings for the package manager, and none of the server's credentials.
	Env     environ.Env
	Offline bool
}

// A Program is an installed package, ready to run.
type Program struct {
	Path string
	Args []state.Template
	// Folder holds all of the package's code.
	Folder string
}

// The errors of [Package.Install] that callers act on.
var (
	ErrReplaced  = errors.New("the registry serves other content for this version than the lock pins")
	ErrNotCached = errors.New("it is not in the cache yet")
)

// Of reads a launch. It starts nothing. s may be nil.
func Of(s *state.Stdio) Code {
	if s == nil {
		return Code{}
	}
	line := newCommandLine(s)
	for _, ecosystem := range []func(commandLine) (Code, bool){node, python, goModule, image} {
		if code, recognised := ecosystem(line); recognised {
			return code
		}
	}
	return Code{}
}
