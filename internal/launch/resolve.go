package launch

import (
	"context"
	"errors"
	"slices"

	"github.com/mcpctl/mcpctl/internal/file/userdir"
	"github.com/mcpctl/mcpctl/internal/launch/pins"
	"github.com/mcpctl/mcpctl/internal/launch/source"
	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/state"
)

// Expect returns the pins of the code that a plan would run, as far as that is known without a registry:
// a package that has yet to be resolved has only its Spec. With [pins.ErrNoMatch] it still returns the rest.
func Expect(dir string, launch *state.Launch, locked state.Pins, upgrade bool) (state.Pins, error) {
	files, err := pins.Files(dir, launch.Stdio)
	expected := state.Pins{Files: files}
	if wanted := source.Of(launch.Stdio).Package; wanted != nil {
		expected.Package.Spec = wanted.Spec()
		if locked.Package.Spec == wanted.Spec() && !upgrade {
			expected.Package = locked.Package
		}
	}
	return expected, err
}

// A Resolution is the code that a plan runs.
type Resolution struct {
	Pins state.Pins
	// Changed is true if pinned files have changed, and nobody has asked to run them. The server must not be started.
	Changed bool
	// Missing, if set, names a locked pattern that no longer matches any file. The server cannot be started.
	Missing error
	// Latest waits for the release that the registry now offers. That is asked for while the pinned one runs.
	Latest func() (state.Package, error)
}

// Resolve works out which code a plan runs: what is locked, or with upgrade what is there now.
func (s *Server) Resolve(ctx context.Context, locked *state.Server, upgrade bool) (Resolution, error) {
	if err := s.CheckCredentials(); err != nil {
		return Resolution{}, err
	}
	expected, err := Expect(s.Dir, s.Launch, locked.Pins, upgrade)
	r := Resolution{Pins: expected, Latest: func() (state.Package, error) { return expected.Package, nil }}
	switch {
	case errors.Is(err, pins.ErrNoMatch) && s.Launch.Equal(&locked.Launch):
		r.Missing = err
	case err != nil:
		return Resolution{}, err
	case !upgrade:
		r.Changed = pins.Changed(locked.Launch.Stdio, locked.Pins.Files, s.Launch.Stdio, expected.Files)
	}
	if r.Missing != nil || r.Changed {
		r.Pins.Package = locked.Pins.Package
		return r, nil
	}
	if wanted := source.Of(s.Launch.Stdio).Package; wanted != nil {
		err = s.askRegistry(ctx, wanted, locked.Pins.Package, &r)
	}
	return r, err
}

// askRegistry waits for the answer only if there is no pinned release to run meanwhile.
func (s *Server) askRegistry(ctx context.Context, wanted source.Package, locked state.Package, r *Resolution) error {
	isPinned := r.Pins.Package.Version != ""
	if s.Offline && isPinned {
		return nil
	} else if s.Offline {
		return &Error{Kind: Offline, Reason: "the package of " + s.Address + " must be looked up"}
	}
	machine, err := s.machine()
	if err != nil {
		return err
	}
	var latest state.Package
	done := rescue.Go(func() (err error) {
		latest, err = wanted.Resolve(ctx, machine, locked)
		return err
	})
	r.Latest = func() (state.Package, error) {
		err := <-done
		return latest, err
	}
	if !isPinned {
		r.Pins.Package, err = r.Latest()
	}
	return err
}

func (s *Server) machine() (source.Machine, error) {
	cache, err := userdir.Cache(s.Env)
	credentials := s.Launch.Credentials()
	env := s.Env.Filter(func(name string) bool { return !slices.Contains(credentials, name) })
	return source.Machine{Cache: cache, Env: env, Offline: s.Offline}, err
}
