package launch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/environ"
	"github.com/mcpctl/mcpctl/internal/launch/pins"
	"github.com/mcpctl/mcpctl/internal/launch/proc"
	"github.com/mcpctl/mcpctl/internal/launch/source"
	"github.com/mcpctl/mcpctl/internal/model/template"
	"github.com/mcpctl/mcpctl/state"
)

func (s *Server) prepareChild(ctx context.Context, target *Target, pinned state.Pins) error {
	dir := pins.Path(s.Dir, s.Launch.Stdio.Dir)
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return fmt.Errorf("its dir, %s, is not a folder", dir)
	}
	program, err := s.program(ctx, dir, pinned.Package)
	if err != nil {
		return err
	}
	cmd := proc.Command{Path: program.Path, Dir: dir, Env: s.childEnv(s.Env.Get)}
	for _, arg := range program.Args {
		cmd.Args = append(cmd.Args, template.Expand(arg, s.Env.Get))
	}
	target.Command = func() (proc.Command, func(), error) { return s.place(cmd) }
	return nil
}

// place gives one start its working folder.
func (s *Server) place(cmd proc.Command) (proc.Command, func(), error) {
	if !s.EmptyDir {
		return cmd, func() {}, nil
	}
	empty, err := os.MkdirTemp("", "mcpctl-empty-")
	cmd.Dir = empty
	return cmd, func() { _ = os.RemoveAll(empty) }, err
}

// program returns what runs: the pinned package, or else the command as it is written.
func (s *Server) program(ctx context.Context, dir string, pinned state.Package) (source.Program, error) {
	stdio := s.Launch.Stdio
	wanted := source.Of(stdio).Package
	if wanted == nil {
		path, err := lookPath(dir, stdio.Command)
		return source.Program{Path: path, Args: stdio.Args}, err
	}
	machine, err := s.machine()
	if err != nil {
		return source.Program{}, err
	}
	program, err := wanted.Install(ctx, machine, pinned)
	switch {
	case errors.Is(err, source.ErrReplaced):
		err = drifted("the package of "+s.Address+" no longer matches the lock", err)
	case errors.Is(err, source.ErrNotCached):
		err = &Error{Kind: NotCached, Reason: s.Address + " could not be reached", Cause: err}
	}
	return program, err
}

// childEnv returns all of a child's environment, with each credential as value gives it.
func (s *Server) childEnv(value func(env string) string) environ.Env {
	stdio := s.Launch.Stdio
	env := s.Env.Select(Inherited(stdio)...)
	for _, name := range slices.Sorted(maps.Keys(stdio.Env)) {
		env = append(env, name+"="+template.Expand(stdio.Env[name], value))
	}
	return env
}

// Inherited returns the names of the environment variables that a child gets from ours.
func Inherited(stdio *state.Stdio) []string {
	if slices.Contains(stdio.InheritEnv, state.StandardEnv) {
		return slices.Concat(stdio.InheritEnv, environ.Standard())
	}
	return stdio.InheritEnv
}

func lookPath(dir, command string) (string, error) {
	bare := filepath.Base(command) == command
	if !bare {
		command = pins.Path(dir, command)
	}
	path, err := exec.LookPath(command)
	switch {
	case err == nil:
		return path, nil
	case strings.Contains(filepath.Base(command), " "):
		return "", fmt.Errorf("%w\nNo shell is used: put the program alone in command, and the rest in args",
			errors.Unwrap(err))
	case bare:
		return "", fmt.Errorf("the command %q was not found on PATH\nInstall it, or give its path, such as \"./%[1]s\"",
			command)
	}
	return "", fmt.Errorf("%w\nCheck that command names an executable file; "+
		"a relative path starts in the configuration's folder, or in dir", err)
}
