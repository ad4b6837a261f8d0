package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/environ"
	"github.com/mcpctl/mcpctl/internal/launch/pins"
	"github.com/mcpctl/mcpctl/internal/launch/proc"
	"github.com/mcpctl/mcpctl/internal/launch/source"
	"github.com/mcpctl/mcpctl/internal/launch/source/machine"
	"github.com/mcpctl/mcpctl/state"
)

// A child is a program that has been found, and the folder where it runs.
type child struct {
	machine.Program
	dir string
	env []string // what its package needs beyond the launch's
}

func (s *Server) prepareChild(ctx context.Context, target *Target, pinned state.Pins) error {
	if err := s.checkCwd(); err != nil {
		return err
	}
	confined, err := s.checkSandbox()
	if err != nil {
		return err
	}
	c := child{dir: pins.Path(s.Dir, s.Launch.Stdio.Dir)}
	if info, err := os.Stat(c.dir); err != nil || !info.IsDir() {
		return fmt.Errorf("its dir, %s, is not a folder", c.dir)
	}
	c.Program, err = s.program(ctx, c.dir, pinned.Package, confined)
	if err != nil {
		return err
	}
	c.env, err = s.placeData(c.Data)
	if err != nil {
		return err
	}

	if confined {
		return s.confine(target, c, pinned.Files)
	}
	cmd := s.command(c, s.Env.Get)
	target.Command = func() (proc.Command, func(), error) { return s.place(cmd) }
	return nil
}

// command returns what to run, with each credential as value gives it.
func (s *Server) command(c child, value func(env string) string) proc.Command {
	stdio := s.Launch.Stdio
	cmd := proc.Command{Path: c.Path, Dir: c.dir, Env: s.Env.Select(Inherited(stdio)...)}
	for _, name := range slices.Sorted(maps.Keys(stdio.Env)) {
		cmd.Env = append(cmd.Env, name+"="+Expand(stdio.Env[name], value)) // the last one wins
	}
	cmd.Env = append(cmd.Env, c.env...)
	if c.Bin != "" {
		rest := filepath.SplitList(cmp.Or(environ.Env(cmd.Env).Get("PATH"), s.Env.Get("PATH")))
		cmd.Env = append(cmd.Env, "PATH="+strings.Join(append([]string{c.Bin}, rest...), string(os.PathListSeparator)))
	}
	if c.Script != "" {
		cmd.Args = []string{c.Script}
	}
	for _, arg := range c.Args {
		cmd.Args = append(cmd.Args, Expand(arg, value))
	}
	return cmd
}

// place gives one start its working folder.
func (s *Server) place(cmd proc.Command) (proc.Command, func(), error) {
	if !s.EmptyDir {
		return cmd, func() {}, nil
	}
	empty, remove, err := tempFolder("mcpctl-empty-")
	cmd.Dir = empty
	return cmd, remove, err
}

func tempFolder(prefix string) (dir string, remove func(), err error) {
	dir, err = os.MkdirTemp("", prefix)
	return dir, func() { _ = os.RemoveAll(dir) }, err
}

// program returns what runs: the pinned package, or else the command as it is written.
func (s *Server) program(ctx context.Context, dir string, pinned state.Package, confined bool) (
	program machine.Program, err error,
) {
	stdio := s.Launch.Stdio
	program.Args = stdio.Args
	if wanted := source.Of(stdio).Package; wanted != nil {
		m, err := s.machine(confined)
		if err != nil {
			return machine.Program{}, err
		}
		program, err = wanted.Program(ctx, m, pinned)
		if err != nil {
			return machine.Program{}, s.fromSource(err)
		}
	}
	if program.Path == "" {
		program.Path, err = lookPath(dir, stdio.Command)
	}
	return program, err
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
	path, err := proc.LookPath(command)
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
