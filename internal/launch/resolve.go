package launch

import (
	"context"
	"errors"

	"github.com/mcpctl/mcpctl/internal/launch/pins"
	"github.com/mcpctl/mcpctl/internal/launch/source"
	"github.com/mcpctl/mcpctl/internal/launch/source/machine"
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
	// Latest waits for what the registry now offers or serves, which is Pins.Package if nothing differs.
	// That is asked for while the pinned code runs.
	Latest func() (state.Package, error)
}

// Resolve works out which code a plan runs: what is locked, or with upgrade what is there now.
func (s *Server) Resolve(ctx context.Context, locked *state.Server, upgrade bool) (Resolution, error) {
	if err := s.CheckCredentials(); err != nil {
		return Resolution{}, err
	}
	expected, err := Expect(s.Dir, s.Launch, locked.Pins, upgrade)
	r := Resolution{Pins: expected, Latest: known(expected.Package)}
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
	wanted := source.Of(s.Launch.Stdio).Package
	if wanted == nil {
		return r, nil
	}
	m, err := s.machine(false)
	if err != nil {
		return Resolution{}, err
	}

	// The registry is waited for only if there is no whole pin to run meanwhile.
	isNew := expected.Package.Version == ""
	if isNew || expected.Package.IsDated() {
		r.Pins.Package, err = s.pin(ctx, wanted, m, expected.Package, locked)
		if err != nil {
			return Resolution{}, s.fromSource(err)
		}
	}
	if isNew || s.Offline {
		r.Latest = known(r.Pins.Package)
	} else {
		r.Latest = s.review(ctx, wanted, m, r.Pins.Package)
	}
	return r, nil
}

// known is a [Resolution.Latest] for which no registry is asked.
func known(p state.Package) func() (state.Package, error) {
	return func() (state.Package, error) { return p, nil }
}

// review asks the registry about a pin in the background.
func (s *Server) review(ctx context.Context, wanted source.Package, m machine.Machine, pinned state.Package) (
	wait func() (state.Package, error),
) {
	var latest state.Package
	done := rescue.Go(func() (err error) {
		latest, err = wanted.Review(ctx, m, pinned)
		return err
	})
	return func() (state.Package, error) {
		err := <-done
		return latest, s.fromSource(err)
	}
}

// pin resolves a package that has no pin by content yet, or that is to be upgraded.
func (s *Server) pin(ctx context.Context, wanted source.Package, m machine.Machine, expected state.Package,
	locked *state.Server,
) (state.Package, error) {
	was := locked.Pins.Package
	resolved, err := wanted.Resolve(ctx, m, expected)
	ranWithout := expected.IsDated() || was.IsZero() && s.Launch.Equal(&locked.Launch)
	switch {
	case errors.Is(err, machine.ErrOffline) && ranWithout:
		return was, nil // what format 1 approved runs as it did
	case err != nil:
		return state.Package{}, err
	case expected.IsDated() && !resolved.SameRelease(was):
		return was, nil // it was replaced, which is for a review to say
	case resolved.Equal(was):
		return was, nil // with the date that it has, which another mirror may not give
	}
	return resolved, nil
}
