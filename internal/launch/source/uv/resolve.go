package uv

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/launch/source/machine"
	"github.com/mcpctl/mcpctl/state"
)

// Resolve returns what the launch asks for now, on every platform.
func (p Package) Resolve(ctx context.Context, m machine.Machine, _ state.Package) (state.Package, error) {
	c, err := p.open(m)
	if err != nil {
		return state.Package{}, err
	}
	defer c.close()
	resolved, err := p.choose(ctx, c)
	if err != nil {
		return state.Package{}, err
	}
	if err := p.fault(resolved); err != nil {
		return state.Package{}, machine.Unpinnable(p.Spec(), err)
	}
	return resolved, nil
}

// pythons returns the versions that may be the oldest of a resolution. They do not depend on what this machine
// has, so the lock does not either. The protocol's SDK needs the first.
func (p Package) pythons() []string {
	if match := pythonForm().FindStringSubmatch(p.python); match != nil {
		return match[1:2]
	}
	return []string{"3.10", "3.11", "3.12", "3.13", "3.14", "3.15", "3.16"}
}

// choose resolves for the oldest Python from which on the package has one version.
func (p Package) choose(ctx context.Context, c *client, flags ...string) (state.Package, error) {
	name := normalName(p.from.name)
	requirements := []string{p.from.String()}
	for _, r := range p.with {
		requirements = append(requirements, r.String())
	}
	failure := fmt.Errorf("%q has other versions on other platforms or Pythons\nName one, as in %s==X.Y.Z", p.Spec(), name)
	for _, python := range p.pythons() {
		lock, err := c.compile(ctx, python, requirements, slices.Concat(p.index, p.choice, flags)...)
		if err != nil && !strings.Contains(err.Error(), "Python") {
			return state.Package{}, explain(err)
		}
		if err != nil {
			failure = explain(err)
			continue
		}
		tree := lock.tree()
		if versions := versionsOf(tree, name); len(versions) == 1 {
			return state.Package{
				Spec: p.Spec(), Name: name, Version: versions[0], Python: python, Released: lock.released(name), Tree: tree,
			}, nil
		}
	}
	return state.Package{}, failure
}

func explain(err error) error {
	if strings.Contains(err.Error(), "wheels") {
		return fmt.Errorf("%w\nOnly wheels can be pinned. %s", err, machine.OptOut)
	}
	return err
}

// compile asks the index afresh, and runs no package's code.
func (c *client) compile(ctx context.Context, python string, requirements []string, flags ...string) (pylock, error) {
	if err := c.write("requirements.in", requirements); err != nil {
		return pylock{}, err
	}
	// Any Python 3 serves to resolve. Without --python, uv would download the oldest one.
	text, err := c.run(ctx, "pip compile", append([]string{
		"requirements.in", "--universal", "--python=3", "--python-version=" + python, "--only-binary=:all:",
		"--system", "--refresh", "--format=pylock.toml",
	}, flags...)...)
	if err != nil {
		return pylock{}, err
	}
	return parsePylock(text)
}

// Review compares a pin with what the index says now.
func (p Package) Review(ctx context.Context, m machine.Machine, pinned state.Package) (state.Package, error) {
	if err := p.check(pinned); err != nil {
		return state.Package{}, err
	}
	c, err := p.open(m)
	if err != nil {
		return state.Package{}, err
	}
	defer c.close()
	served, err := p.served(ctx, c, pinned)
	if err != nil || len(served.Replaced(pinned)) > 0 {
		return served, err
	}
	latest, err := p.choose(ctx, c)
	if err != nil || latest.Version == pinned.Version {
		return pinned, err
	}
	latest.Tree = nil
	return latest, nil
}

// served returns a pin with the hashes that the index now has for its versions.
func (p Package) served(ctx context.Context, c *client, pinned state.Package) (state.Package, error) {
	var requirements []string
	for _, d := range pinned.Tree {
		requirements = append(requirements, pinOf(d))
	}
	lock, err := c.compile(ctx, pinned.Python, requirements, append(slices.Clone(p.index), "--no-deps")...)
	if err != nil {
		return state.Package{}, err
	}
	pinned.Tree = lock.tree()
	return pinned, nil
}

// Newest returns the latest version of the package, from the pinned one on.
func (p Package) Newest(ctx context.Context, m machine.Machine, pinned state.Package) (string, error) {
	if err := p.check(pinned); err != nil {
		return "", err
	}
	c, err := p.open(m)
	if err != nil {
		return "", err
	}
	defer c.close()
	public, _, _ := strings.Cut(pinned.Version, "+")
	unbound := Package{from: requirement{name: pinned.Name, versions: ">=" + public}, index: p.index}
	newest, err := unbound.choose(ctx, c, "--no-deps")
	return newest.Version, err
}
