package mcpclient

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"

	"github.com/mcpctl/mcpctl/internal/launch"
	"github.com/mcpctl/mcpctl/internal/launch/source/machine"
	"github.com/mcpctl/mcpctl/state"
)

// ObserveOptions configure [Observe].
type ObserveOptions struct {
	// These are as in [Options].
	Name, Version string
	Environ       []string
	Offline       bool
	Trace         io.Writer
	Warn          func(server, message string)

	// Locked is the server's entry in the lock, or nil.
	Locked *state.Server
	// Upgrade runs code that is not the pinned code: files that have changed,
	// and the release that a package now resolves to.
	Upgrade bool
	// EmptyDir starts a child in an empty folder, not in its dir.
	EmptyDir bool
}

// Observe connects to a declared server, reads all that it advertises, and disconnects. It returns the whole catalog
// or an error, and calls no tool. A child whose pinned files have changed is not started without Upgrade.
func Observe(ctx context.Context, config *state.Config, address string, opts *ObserveOptions) (
	state.Observation, error,
) {
	opts = cmp.Or(opts, new(ObserveOptions))
	locked := cmp.Or(opts.Locked, new(state.Server))
	run := Options{
		Name: opts.Name, Version: opts.Version, Environ: opts.Environ,
		Offline: opts.Offline, Trace: opts.Trace, Warn: opts.Warn,
	}
	run = run.withDefaults()
	server, err := declaredLauncher(config, address, &run)
	if err != nil {
		return state.Observation{}, err
	}
	server.EmptyDir = opts.EmptyDir
	code, err := server.Resolve(ctx, locked, opts.Upgrade)
	if err != nil {
		return state.Observation{}, fromLaunch(err)
	}

	o := state.Observation{Pins: code.Pins, Catalog: locked.Catalog}
	switch {
	case code.Missing != nil:
		o.Incomplete = code.Missing.Error()
		return o, nil
	case code.Changed:
		o.Incomplete = "its pinned files have changed, so it was not started"
		o.NeedsUpgrade = true
		return o, nil
	}
	declared := config.Servers[address]
	next := &state.Server{
		Launch: declared.Launch, Pins: code.Pins, Options: declared.Options, Allowlist: declared.Allowlist,
		Catalog: locked.Catalog,
	}
	o.Catalog, err = readCatalog(ctx, server, next, &run)

	latest, lookupErr := code.Latest()
	if lookupErr == nil && !latest.Equal(code.Pins.Package) {
		o.Latest = latest
	}
	// With an empty cache, code that was replaced cannot be installed. That is a finding, and no failure to look.
	if errors.Is(err, machine.ErrReplaced) && o.Latest.Version == code.Pins.Package.Version {
		o.Catalog, o.Incomplete = locked.Catalog, "its package was replaced, so it was not started"
		return o, nil
	}
	return o, cmp.Or(fromLaunch(err), lookupErr)
}

func readCatalog(ctx context.Context, server *launch.Server, s *state.Server, opts *Options) (state.Catalog, error) {
	target, err := server.Prepare(ctx, s.Pins)
	if err != nil {
		return state.Catalog{}, err
	}
	opened, err := connect(ctx, target, server.Address, s, opts)
	if err != nil {
		return state.Catalog{}, err
	}
	defer opened.Close()
	kinds := slices.DeleteFunc(state.ListKinds(), func(kind state.Kind) bool {
		return kind == state.KindResource && !s.Options.PinResources
	})
	return wholeCatalog(ctx, opened, s, kinds)
}

// declaredLauncher returns how to start a server as it is declared, whatever the lock says.
func declaredLauncher(config *state.Config, address string, opts *Options) (*launch.Server, error) {
	declared := config.Servers[address]
	if declared == nil {
		return nil, failure(StatusError, "there is no server %q", address)
	}
	if err := checkOffline(opts, address, &declared.Launch); err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(config.Dir)
	if err != nil {
		return nil, err
	}
	server := opts.launcher(address, declared.Launch, declared)
	server.Dir = dir
	return server, nil
}
