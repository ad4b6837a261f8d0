package npm

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/launch/source/machine"
	"github.com/mcpctl/mcpctl/state"
)

// Install puts a pinned tree into the cache, and reports whether that lacked it.
func (p Package) Install(ctx context.Context, m machine.Machine, pinned state.Package) (bool, error) {
	_, fetched, err := p.install(ctx, m, pinned)
	return fetched, err
}

func (p Package) install(ctx context.Context, m machine.Machine, pinned state.Package) (string, bool, error) {
	if err := p.check(pinned); err != nil {
		return "", false, err
	}
	if folder, found := format1Folder(m, pinned); found {
		return folder, false, nil
	}
	entry := m.Entry(path.Base(p.name), p.key(m, pinned))
	fetched, err := entry.Ensure(ctx, filepath.Join(modules, filepath.FromSlash(p.name)), func() error {
		return p.fill(ctx, m, pinned, entry.Folder())
	})
	if err != nil {
		return "", false, fmt.Errorf("cannot install %s@%s: %w", pinned.Name, pinned.Version, err)
	}
	return entry.Folder(), fetched, nil
}

// key has all that decides what an install holds. Where scripts run, that is also how and where they do.
func (p Package) key(m machine.Machine, pinned state.Package) []byte {
	pinned.Spec, pinned.Released = "", time.Time{}
	key := exact.Marshal(pinned)
	if !pinned.IsDated() && !slices.ContainsFunc(pinned.Tree, func(d state.Dependency) bool { return d.Script }) {
		return key
	}
	key = fmt.Appendf(key, "%q %q %v", m.Cache, machine.Settings(p.launch, isSetting),
		scriptPolicyOf(newSettings(m, p.launch).early()))
	if m.Sandbox != nil {
		key = fmt.Appendf(key, " confined to %q", m.Sandbox.Hosts)
	}
	return key
}

// fill installs into an empty folder. No script runs until every package is known to be the pinned one.
func (p Package) fill(ctx context.Context, m machine.Machine, pinned state.Package, root string) error {
	c, err := p.open(ctx, m)
	if err != nil {
		return err
	}
	defer c.close()
	tree, err := p.treeOf(ctx, c, pinned)
	if err != nil {
		return err
	}
	tree, err = p.forThisPlatform(ctx, c, tree)
	if err != nil {
		return err
	}
	if err := c.fetchTree(ctx, root, tree); err != nil {
		return err
	}
	if err := linkPrograms(root, tree, p.name); err != nil {
		return err
	}
	if err := writeManifest(root, map[string]string{p.name: pinned.Version}); err != nil {
		return err
	}
	return c.runScripts(ctx, root, tree, p.name)
}

// treeOf resolves the tree of a dated pin.
func (p Package) treeOf(ctx context.Context, c *client, pinned state.Package) ([]state.Dependency, error) {
	if !pinned.IsDated() {
		return pinned.Tree, nil
	}
	resolved, err := p.resolve(ctx, c, pinned)
	if err == nil && resolved.Integrity != strongest(pinned.Integrity) {
		err = machine.ErrReplaced
	}
	return resolved.Tree, err
}

// fetchTree goes a level at a time, since a package's folder holds those of the packages below it.
func (c *client) fetchTree(ctx context.Context, root string, tree []state.Dependency) error {
	ctx, cancel := machine.Bounded(ctx)
	defer cancel()
	for depth := 0; ; depth++ {
		level := slices.DeleteFunc(slices.Clone(tree), func(d state.Dependency) bool { return depthOf(d) != depth })
		if len(level) == 0 {
			return nil
		}
		err := each(ctx, level, func(ctx context.Context, _ int, d state.Dependency) error {
			if err := c.fetch(ctx, d, folderOf(root, d)); err != nil {
				return fmt.Errorf("%s: %w", d.ID(), err)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
}

// fetch unpacks a tarball only once it is known to be the pinned one.
func (c *client) fetch(ctx context.Context, d state.Dependency, folder string) error {
	tarball, err := os.CreateTemp(c.scratch, "tarball-")
	if err != nil {
		return err
	}
	defer tarball.Close()
	if err := c.registry.download(ctx, d, tarball); err != nil {
		return err
	}
	return unpack(tarball, folder)
}
