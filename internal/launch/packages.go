package launch

import (
	"context"
	"errors"

	"github.com/mcpctl/mcpctl/internal/file/userdir"
	"github.com/mcpctl/mcpctl/internal/launch/source"
	"github.com/mcpctl/mcpctl/internal/launch/source/machine"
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
	confined, err := s.checkSandbox()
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
