package npm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"golang.org/x/mod/semver"

	"github.com/mcpctl/mcpctl/internal/launch/source/machine"
	"github.com/mcpctl/mcpctl/state"
)

// Review compares a pin with what the registry says now.
func (p Package) Review(ctx context.Context, m machine.Machine, pinned state.Package) (state.Package, error) {
	if err := p.check(pinned); err != nil {
		return state.Package{}, err
	}
	c, err := p.open(ctx, m)
	if err != nil {
		return state.Package{}, err
	}
	defer c.close()
	indexes, err := c.indexes(ctx, pinned)
	if err != nil {
		return state.Package{}, err
	}

	served := pinned
	served.Integrity = cmp.Or(indexes[p.name].Versions[pinned.Version].integrityLike(pinned.Integrity), pinned.Integrity)
	served.Tree = slices.Clone(pinned.Tree)
	for i, d := range served.Tree {
		served.Tree[i].Integrity = cmp.Or(indexes[d.Name].Versions[d.Version].integrityLike(d.Integrity), d.Integrity)
	}
	if !served.Equal(pinned) || p.version != "" {
		return served, nil
	}
	return c.successor(ctx, pinned, p.wanted(), indexes[p.name])
}

// successor returns the release that npx would now choose, without its tree, or pinned if that still is it.
func (c *client) successor(ctx context.Context, pinned state.Package, wanted string, now index) (state.Package, error) {
	tag := "latest"
	if now.Tags[wanted] != "" {
		tag = wanted
	} else if set := c.settings.values["tag"]; set != "" {
		tag = set
	}
	if now.isTagged(tag, pinned.Version) {
		return pinned, nil // which spares npm resolving a whole tree
	}
	chosen, err := c.choose(ctx, pinned.Name, wanted)
	if errors.Is(err, errForeign) && validVersion().MatchString(now.Tags[tag]) {
		chosen, err = state.Package{Name: pinned.Name, Version: now.Tags[tag]}, nil // only an upgrade need fail
	}
	if err != nil || chosen.Version == pinned.Version {
		return pinned, err
	}
	chosen.Spec, chosen.Tree, chosen.Released = pinned.Spec, nil, c.released(ctx, chosen)
	return chosen, nil
}

// indexes asks about each package of a tree. A dependency that is gone has an empty index: it replaces nothing.
func (c *client) indexes(ctx context.Context, pinned state.Package) (map[string]index, error) {
	ctx, cancel := machine.Bounded(ctx)
	defer cancel()
	indexes := map[string]index{pinned.Name: {}}
	for _, d := range pinned.Tree {
		indexes[d.Name] = index{}
	}
	names := slices.Sorted(maps.Keys(indexes))
	found := make([]index, len(names))
	err := each(ctx, names, func(ctx context.Context, i int, name string) (err error) {
		found[i], err = c.registry.index(ctx, name, shortIndex)
		if err == nil || errors.Is(err, statusError(http.StatusNotFound)) && name != pinned.Name {
			return nil
		}
		return fmt.Errorf("cannot look up %s: %w", name, err)
	})
	for i, name := range names {
		indexes[name] = found[i]
	}
	return indexes, err
}

// Newest returns the version that the package's bare name would run, if that is later than the pinned one.
func (p Package) Newest(ctx context.Context, m machine.Machine, pinned state.Package) (string, error) {
	if err := p.check(pinned); err != nil {
		return "", err
	}
	c, err := p.open(ctx, m)
	if err != nil {
		return "", err
	}
	defer c.close()
	indexes, err := c.indexes(ctx, state.Package{Name: p.name})
	if err != nil {
		return "", err
	}
	newest, err := c.successor(ctx, pinned, anyVersion, indexes[p.name])
	if semver.Compare("v"+newest.Version, "v"+pinned.Version) <= 0 {
		return pinned.Version, err
	}
	return newest.Version, err
}
