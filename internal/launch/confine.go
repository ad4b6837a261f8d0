package launch

import (
	"cmp"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/mcpctl/mcpctl/internal/file/paths"
	"github.com/mcpctl/mcpctl/internal/launch/proc"
	"github.com/mcpctl/mcpctl/internal/launch/sandbox"
	"github.com/mcpctl/mcpctl/internal/model/confinement"
	"github.com/mcpctl/mcpctl/internal/model/template"
	"github.com/mcpctl/mcpctl/internal/secret"
)

// isConfined reports whether a child runs in a sandbox. It fails for one that must and cannot.
func (s *Server) isConfined() (bool, error) {
	block := s.Launch.Stdio.Sandbox
	if block == nil {
		return false, nil
	}
	if block.Optional && runtime.GOOS != "linux" {
		s.Warn("It runs without its sandbox, and with its real credentials: only Linux can confine it.")
		return false, nil
	}
	cause := sandbox.Available()
	if cause == nil {
		return true, nil
	}
	err := s.unconfinable(cause)
	if runtime.GOOS != "linux" {
		err.Advice = "To run it unconfined on this system, set required = false in its sandbox block."
	}
	return false, err
}

func (s *Server) unconfinable(cause error) *Error {
	reason := " was not started, because its sandbox cannot be set up"
	if s.Launch.Stdio == nil {
		reason = " was not contacted"
	}
	return &Error{Kind: Setup, Reason: s.Address + reason, Cause: cause}
}

// confine wraps a child's start in its sandbox. code is what it needs of its package and its pinned files.
func (s *Server) confine(target *Target, c child, code []string) error {
	spec, err := s.spec(c.dir, code)
	if err != nil {
		return s.unconfinable(err)
	}
	spec.Blocked = s.reporter(target.Values)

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

	target.Hint = s.hint()
	target.Command = func() (proc.Command, func(), error) {
		placed, leave, err := s.place(plain)
		if err != nil {
			return proc.Command{}, nil, err
		}
		confined, release, err := sandbox.Confine(placed, spec)
		if err != nil {
			leave()
			return proc.Command{}, nil, s.unconfinable(err)
		}
		return confined, func() { release(); leave() }, nil
	}
	return nil
}

func (s *Server) spec(dir string, code []string) (sandbox.Spec, error) {
	spec := sandbox.Spec{Projects: []string{s.Dir}, Code: code}
	if s.usesCwd() {
		spec.Projects = append(spec.Projects, paths.Real("."))
	}
	if err := s.grantHome(&spec); err != nil {
		return spec, err
	}
	if err := s.grantFiles(&spec, dir); err != nil {
		return spec, err
	}
	if s.Offline {
		return spec, nil
	}
	var err error
	spec.Hosts, err = confinement.Patterns(s.Launch.Stdio.Sandbox.Hosts)
	return spec, err
}

// reporter returns what tells of each block once, however often the child is started.
func (s *Server) reporter(secrets *secret.Redactor) func(sandbox.Block) {
	var told sync.Map
	return func(block sandbox.Block) {
		_, again := told.LoadOrStore(block, true)
		if !again {
			s.Blocked(secrets.Text(s.explain(block))) // the child chose the name
		}
	}
}

func (s *Server) explain(block sandbox.Block) string {
	host, grantable := block.Grant()
	granted := s.Launch.Stdio.Sandbox.Hosts
	patterns, _ := confinement.Patterns(granted) // they were checked before the start
	switch {
	case !grantable:
		return fmt.Sprintf("Its sandbox blocked %s.", block)
	case s.Offline && slices.ContainsFunc(patterns, block.IsWithin):
		return fmt.Sprintf("Its sandbox blocked %s, because this run is offline.", host)
	}
	return fmt.Sprintf("Its sandbox blocked %s. To grant it, write %s in the sandbox block.",
		block, describe("hosts", append(slices.Clone(granted), host.String())))
}

// hint says what to change if a confined child fails for want of a file.
func (s *Server) hint() string {
	block := s.Launch.Stdio.Sandbox
	hint := `It runs in a sandbox. If it was denied a file, add that path to read or write in its sandbox block, ` +
		`which now has ` + describe("read", block.Read) + " and " + describe("write", block.Write) + "."
	if len(block.Write) > 0 && !s.Writable {
		hint += " In this run write is read-only, because no tool of the server that changes something may be called."
	}
	return hint
}

// describe writes an attribute as a configuration would have it.
func describe[T ~string](attribute string, values []T) string {
	if len(values) == 0 {
		return "no " + attribute
	}
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = strconv.Quote(strings.Replace(string(value), template.Cwd, "${path.cwd}", 1))
	}
	return fmt.Sprintf("%s = [%s]", attribute, strings.Join(quoted, ", "))
}
