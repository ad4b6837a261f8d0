package launch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/mcpctl/mcpctl/internal/file/userdir"
	"github.com/mcpctl/mcpctl/internal/launch/proc"
	"github.com/mcpctl/mcpctl/internal/launch/sandbox"
	"github.com/mcpctl/mcpctl/internal/launch/source"
	"github.com/mcpctl/mcpctl/internal/launch/source/machine"
	"github.com/mcpctl/mcpctl/internal/model/confinement"
	"github.com/mcpctl/mcpctl/state"
)

// HasPackage reports whether a launch runs a package or an image that is to be pinned.
func HasPackage(l *state.Launch) bool { return source.Of(l.Stdio).Package != nil }

// Install fetches a pinned package unless the cache has it, and reports whether it did. It needs no credential.
func (s *Server) Install(ctx context.Context, pinned state.Package) (fetched bool, err error) {
	wanted, err := s.wanted()
	if err != nil {
		return false, err
	}
	confined, err := s.isConfined()
	if err != nil {
		return false, err
	}
	m, err := s.machine(confined)
	if err != nil {
		return false, err
	}
	fetched, err = wanted.Install(ctx, m, pinned)
	return fetched, s.fromSource(err)
}

// Newest returns the latest version of a pinned package, whatever the launch asks for.
func (s *Server) Newest(ctx context.Context, pinned state.Package) (string, error) {
	wanted, err := s.wanted()
	if err != nil {
		return "", err
	}
	m, err := s.machine(false)
	if err != nil {
		return "", err
	}
	newest, err := wanted.Newest(ctx, m, pinned)
	return newest, s.fromSource(err)
}

func (s *Server) wanted() (source.Package, error) {
	wanted := source.Of(s.Launch.Stdio).Package
	if wanted == nil {
		return nil, errors.New("the lock pins a package that its launch does not run\n" + machine.Repin)
	}
	return wanted, nil
}

// fromSource gives an error of a package its kind, and takes the server's secrets out of it.
func (s *Server) fromSource(err error) error {
	if err == nil {
		return nil
	}
	err = s.redactor().Error(err)
	switch {
	case errors.Is(err, machine.ErrReplaced):
		return drifted("the package of "+s.Address+" no longer matches the lock", err)
	case errors.Is(err, machine.ErrNotCached):
		return &Error{Kind: NotCached, Reason: s.Address + " could not be reached", Cause: err}
	case errors.Is(err, machine.ErrOffline):
		return &Error{Kind: Offline, Reason: "the package of " + s.Address + " must be looked up"}
	}
	return err
}

func (s *Server) machine(confined bool) (machine.Machine, error) {
	cache, err := userdir.Cache(s.Env)
	m := machine.Machine{Cache: cache, Env: s.Env, Credentials: s.Launch.Credentials(), Offline: s.Offline, Warn: s.Warn}
	if confined {
		m.Sandbox = &machine.Sandbox{Hosts: s.Launch.Stdio.Sandbox.Hosts, Confine: s.confineScript}
	}
	return m, err
}

// confineScript gives an install script the server's hosts. It gets none of its files, its home or its credentials,
// because other projects share what it installs.
func (s *Server) confineScript(cmd proc.Command, read []string, write string) (proc.Command, func(), error) {
	spec := sandbox.Spec{Projects: []string{s.Dir}, Code: read, Own: []string{write}, Blocked: s.reporter(s.redactor())}
	err := s.grantHome(&spec)
	if err != nil {
		return proc.Command{}, nil, err
	}
	spec.Hosts, err = confinement.Patterns(s.Launch.Stdio.Sandbox.Hosts)
	if err != nil {
		return proc.Command{}, nil, err
	}
	spec.Home, err = os.MkdirTemp("", "mcpctl-install-")
	if err != nil {
		return proc.Command{}, nil, err
	}
	leave := func() { _ = os.RemoveAll(spec.Home) }
	confined, release, err := sandbox.Confine(cmd, spec)
	if err != nil {
		leave()
		return proc.Command{}, nil, err
	}
	return confined, func() { release(); leave() }, nil
}

// placeData returns the variable that has a server keep its data in its own home, unless its launch has a place.
func (s *Server) placeData(data *machine.Data) (env []string, err error) {
	if data == nil {
		return nil, nil
	}
	_, declared := s.Launch.Stdio.Env[data.Variable]
	if declared || s.Env.Select(Inherited(s.Launch.Stdio)...).Get(data.Variable) != "" {
		return nil, nil
	}
	home, err := s.home()
	if err != nil {
		return nil, err
	}
	file := filepath.Join(home, data.Name)
	if _, err := os.Stat(file); err != nil && data.Former != "" {
		s.Warn(fmt.Sprintf("Its data is now kept for this project alone. To keep what all projects shared, copy %s to %s.",
			data.Former, file))
	}
	return []string{data.Variable + "=" + file}, os.MkdirAll(home, 0o700)
}
