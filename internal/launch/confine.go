package launch

import (
	"cmp"
	"errors"
	"maps"
	"runtime"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/launch/proc"
	"github.com/mcpctl/mcpctl/internal/launch/sandbox"
	"github.com/mcpctl/mcpctl/internal/model/confinement"
	"github.com/mcpctl/mcpctl/internal/model/template"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/state"
)

// Enforces reports whether a child with this sandbox block, which may be nil, runs confined here or not at all.
func Enforces(block *state.Sandbox) bool {
	return block != nil && (!block.Optional || runtime.GOOS == "linux")
}

// checkSandbox reports whether a child will be confined. It fails for one that must be and cannot.
func (s *Server) checkSandbox() (confined bool, err error) {
	block := s.Launch.Stdio.Sandbox
	if block == nil {
		return false, nil
	}
	if !Enforces(block) {
		s.Warn("It runs without its sandbox, and with its real credentials: only Linux can confine it.")
		return false, nil
	}
	cause := sandbox.Available()
	if cause == nil {
		return true, nil
	}
	failure := s.unconfinable(cause)
	if runtime.GOOS != "linux" {
		failure.Advice = "To run it unconfined on this system, set required = false in its sandbox block."
	}
	return false, failure
}

func (s *Server) unconfinable(cause error) *Error {
	reason := " was not started, because its sandbox cannot be set up"
	if s.Launch.Stdio == nil {
		reason = " was not contacted"
	}
	return &Error{Kind: Setup, Reason: s.Address + reason, Cause: cause}
}

// SandboxFailure returns an [*Error] if the stderr of a child says that it could not confine itself, and else nil.
func (t *Target) SandboxFailure(stderr string) error {
	cause, failed := strings.CutPrefix(stderr, sandbox.NotStarted)
	if !failed || t.confined == nil {
		return nil
	}
	return t.confined.unconfinable(errors.New(hidden.Escape(strings.TrimSpace(cause))))
}

// confine wraps a child's start in its sandbox. It may read its pinned files and its package.
func (s *Server) confine(target *Target, c child, pinnedFiles map[string]string) error {
	spec, err := s.childSpec(c.dir)
	if err != nil {
		return s.unconfinable(err)
	}
	spec.Code = pinnedCode(c.dir, s.Launch.Stdio.PinFiles, pinnedFiles)
	if c.Folder != "" {
		spec.Code = append(spec.Code, c.Folder)
	}

	// The child gets placeholders. One that it echoes is other text on each start, which would pass for drift.
	placeholders := make(map[string]string)
	target.Secrets = s.redactor()
	for _, env := range slices.Sorted(maps.Keys(s.Launch.CredentialHosts)) {
		bound, err := confinement.Patterns(s.Launch.CredentialHosts[env])
		if err != nil {
			return s.unconfinable(err)
		}
		value := s.trimmed(env)
		placeholders[env] = sandbox.Placeholder(value)
		spec.Secrets = append(spec.Secrets, sandbox.Secret{Value: value, Placeholder: placeholders[env], Hosts: bound})
		target.Secrets.Add(placeholders[env], template.Reference(env))
	}
	plain := s.command(c, func(env string) string { return cmp.Or(placeholders[env], s.Env.Get(env)) })
	// Its interpreter is found by PATH, and what PATH leads to is no more readable for being named.
	plain.Env = slices.Concat(s.Env.Select("PATH"), plain.Env)

	target.Hint, target.confined = s.hint(), s
	target.Command = func() (proc.Command, func(), error) {
		placed, leave, err := s.place(plain)
		if err != nil {
			return proc.Command{}, nil, err
		}
		confined, cleanup, err := confineThen(placed, spec, leave)
		if err != nil {
			return proc.Command{}, nil, s.unconfinable(err)
		}
		return confined, cleanup, nil
	}
	return nil
}

// confineScript gives an install script the server's hosts. It gets none of its files, its home or its credentials,
// because other projects share what it installs.
func (s *Server) confineScript(cmd proc.Command, read []string, write string) (proc.Command, func(), error) {
	spec, err := s.baseSpec()
	if err != nil {
		return proc.Command{}, nil, err
	}
	home, leave, err := tempFolder("mcpctl-install-")
	if err != nil {
		return proc.Command{}, nil, err
	}
	spec.Home, spec.Code, spec.Own = home, read, []string{write}
	return confineThen(cmd, spec, leave)
}

// confineThen is [sandbox.Confine], and calls leave once the sandbox is gone, or could not be made.
func confineThen(cmd proc.Command, spec sandbox.Spec, leave func()) (proc.Command, func(), error) {
	confined, release, err := sandbox.Confine(cmd, spec)
	if err != nil {
		leave()
		return proc.Command{}, nil, err
	}
	return confined, func() { release(); leave() }, nil
}
