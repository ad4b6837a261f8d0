package mcpclient

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"

	"github.com/mcpctl/mcpctl/internal/launcher"
	"github.com/mcpctl/mcpctl/internal/npm"
	"github.com/mcpctl/mcpctl/internal/pins"
	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/state"
)

// ObserveOptions configure [Observe].
type ObserveOptions struct {
	// These are as in [Options].
	Name, Version string
	Offline       bool
	Trace         io.Writer

	// Locked returns the server's entry in the lock, or nil. It is called as late
	// as can be, so a large lock can be read while the server starts.
	Locked func() *state.Server
	// Upgrade runs the release that an npx package now resolves to, not the pinned one.
	Upgrade bool
}

// Observe connects to a declared server, reads all that it advertises, and
// disconnects. It returns the whole catalog or an error, and calls no tool.
func Observe(ctx context.Context, config *state.Config, address string, opts *ObserveOptions) (o state.Observation, err error) {
	opts = cmp.Or(opts, new(ObserveOptions))
	l, err := declaredLaunch(config, address, &Options{Name: opts.Name, Version: opts.Version, Offline: opts.Offline, Trace: opts.Trace})
	if err == nil {
		err = l.readCredentials() // before npm runs
	}
	if err != nil {
		return o, err
	}
	locked := func() *state.Server {
		if opts.Locked == nil {
			return new(state.Server)
		}
		return cmp.Or(opts.Locked(), new(state.Server))
	}
	if o.Pins.Files, err = pins.Files(l.opts.Dir, l.Stdio); errors.Is(err, pins.ErrNoMatch) && l.Equal(&locked().Launch) {
		// The pattern matched when it was locked, so its files have gone missing. That is drift.
		o.Pins.Package, o.Catalog, o.Incomplete = locked().Pins.Package, locked().Catalog, err.Error()
		return o, nil
	} else if err != nil {
		return o, err
	}
	if npx := launcher.Pinned(l.Stdio); npx != nil {
		var latest func() (state.Package, error)
		if o.Pins.Package, latest, err = l.choosePackage(ctx, npx, locked().Pins.Package, opts.Upgrade); err != nil {
			return o, err
		}
		defer func() {
			if resolved, failed := latest(); failed != nil {
				err = cmp.Or(err, failed)
			} else if !resolved.SameRelease(o.Pins.Package) {
				o.Latest = resolved
			}
		}()
	}

	s, err := l.connect(ctx, o.Pins.Package, func() string { return locked().Catalog.ProtocolVersion })
	if err != nil {
		return o, err
	}
	defer s.Close()
	kinds := slices.DeleteFunc(state.ListKinds(), func(kind state.Kind) bool { return kind == state.KindResource && !l.options.PinResources })
	o.Catalog, err = s.Catalog(ctx, kinds...)
	return o, err
}

func declaredLaunch(config *state.Config, address string, opts *Options) (*launch, error) {
	declared := config.Servers[address]
	if declared == nil {
		return nil, failure(StatusError, "there is no server %q", address)
	}
	filled := opts.withDefaults()
	l := &launch{Launch: &declared.Launch, address: address, options: declared.Options, declared: declared, opts: &filled}
	var err error
	filled.Dir, err = filepath.Abs(config.Dir)
	return l, cmp.Or(err, checkOffline(&filled, address, l.Launch))
}

// choosePackage returns the release to run, and a function that waits for the one
// that the registry now offers. The registry is asked while the pinned one runs.
func (l *launch) choosePackage(ctx context.Context, npx *launcher.Npx, pinned state.Package, upgrade bool) (state.Package, func() (state.Package, error), error) {
	isPinned := pinned.Spec == npx.Spec
	if l.opts.Offline && isPinned && !upgrade {
		return pinned, func() (state.Package, error) { return pinned, nil }, nil
	} else if l.opts.Offline {
		return pinned, nil, failure(StatusRefused, "the package of %s must be looked up, which --offline rules out", l.address)
	}
	installer, err := npm.For(l.Launch)
	if err != nil {
		return pinned, nil, err
	}
	var resolved state.Package
	done := rescue.Go(func() (err error) {
		resolved, err = installer.Resolve(ctx, npx)
		return err
	})
	latest := func() (state.Package, error) {
		err := <-done
		return resolved, err
	}
	if isPinned && !upgrade {
		return pinned, latest, nil
	}
	if err := <-done; err != nil {
		return pinned, nil, err
	}
	chosen := resolved
	if chosen.Before = pinned.Before; !chosen.SameRelease(pinned) {
		chosen.Before = installer.Before(chosen)
	}
	return chosen, latest, nil
}
