package npm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcpctl/mcpctl/internal/launch/source/machine"
	"github.com/mcpctl/mcpctl/state"
)

// Resolve returns what npx would install now. With a dated pin, it returns the tree that the date stands for.
func (p Package) Resolve(ctx context.Context, m machine.Machine, dated state.Package) (state.Package, error) {
	c, err := p.open(ctx, m)
	if err != nil {
		return state.Package{}, err
	}
	defer c.close()
	resolved, err := p.resolve(ctx, c, dated)
	resolved.Released = c.released(ctx, resolved)
	return resolved, err
}

func (p Package) resolve(ctx context.Context, c *client, dated state.Package) (state.Package, error) {
	wanted, flags := p.wanted(), []string(nil)
	if dated.IsDated() {
		if err := p.check(dated); err != nil {
			return state.Package{}, err
		}
		wanted, flags = dated.Version, []string{"--before=" + dated.Before.Format(time.RFC3339Nano)}
	}
	resolved, err := c.choose(ctx, p.name, wanted, flags...)
	if err != nil {
		return state.Package{}, err
	}
	resolved.Spec = p.spec
	for _, d := range resolved.Tree {
		if d.Integrity == "" {
			cause := fmt.Errorf("%q comes from git or a URL, or has no integrity", d.Name)
			return state.Package{}, machine.Unpinnable(p.spec, cause)
		}
	}
	if err := p.fault(resolved); err != nil {
		return state.Package{}, machine.Unpinnable(p.spec, err)
	}
	return resolved, nil
}

// anyVersion is what a bare name asks for: the latest, unless that is deprecated, too young, or for another Node.js.
const anyVersion = "*"

// wanted returns the version, range or tag of the request.
func (p Package) wanted() string {
	return cmp.Or(strings.TrimPrefix(strings.TrimPrefix(p.spec, p.name), "@"), anyVersion)
}

// noChildren keeps npm from starting any program. To learn what a package from git depends on,
// older versions build it, whatever --ignore-scripts says.
const noChildren = `require("child_process").ChildProcess.prototype.spawn = () => {
  throw Object.assign(new Error("ENOCHILD"), { code: "ENOCHILD" });
};`

var errForeign = errors.New("a package of its tree comes from git or a URL")

// choose has npm resolve a tree, by the rules and the settings that npx would follow. It installs nothing.
func (c *client) choose(ctx context.Context, name, wanted string, flags ...string) (state.Package, error) {
	if err := writeManifest(c.scratch, map[string]string{name: wanted}); err != nil {
		return state.Package{}, err
	}
	if err := os.WriteFile(filepath.Join(c.scratch, "alone.cjs"), []byte(noChildren), 0o600); err != nil {
		return state.Package{}, err
	}
	env := append(slices.Clone(c.settings.env), "NODE_OPTIONS=--require ./alone.cjs")
	_, err := c.run(ctx, env, append([]string{
		"install", "--package-lock-only", "--ignore-scripts", "--no-audit", "--no-fund",
		"--fetch-retries=1", "--fetch-retry-mintimeout=500",
		// With its own cache, npm would answer from there when the registry is down.
		"--cache", filepath.Join(c.scratch, "cache"), "--offline=false",
		// No setting may change the form of the answer.
		"--package-lock", "--save", "--dry-run=false", "--lockfile-version=3", "--install-strategy=hoisted",
		"--omit-lockfile-registry-resolved",
	}, flags...)...)
	if err != nil {
		return state.Package{}, explain(err, name)
	}
	lock, err := os.ReadFile(filepath.Join(c.scratch, "package-lock.json"))
	if err != nil {
		return state.Package{}, err
	}
	tree, err := parseTree(lock)
	top := topOf(tree, name)
	return state.Package{Name: name, Version: top.Version, Integrity: top.Integrity, Tree: tree}, err
}

// explain puts [errForeign] in place of npm's ways of saying it.
func explain(err error, name string) error {
	for _, code := range []string{"ENOCHILD", "EALLOWGIT", "EALLOWREMOTE"} {
		if strings.Contains(err.Error(), code) {
			return fmt.Errorf("%s cannot be pinned: %w\n%s", name, errForeign, machine.OptOut)
		}
	}
	return err
}

// released is zero if it cannot be learnt. It pins nothing.
func (c *client) released(ctx context.Context, p state.Package) time.Time {
	if p.Version == "" {
		return time.Time{}
	}
	ctx, cancel := machine.Bounded(ctx)
	defer cancel()
	found, _ := c.registry.index(ctx, p.Name, fullIndex)
	return found.released(p.Version)
}
