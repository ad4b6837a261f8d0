package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/mcpctl/mcpctl/internal/launch/source/npm"
	"github.com/mcpctl/mcpctl/state"
)

// node pins the usual forms of npx, and remarks on the other ways to run a package from npm.
func node(line commandLine) (Code, bool) {
	args, isNpx := line.after("npx")
	if isNpx && line.optsOut() {
		return Code{Floating: floatingNode(args)}, true
	}
	if request, understood := npm.ParseNpx(line.stdio.Args); isNpx && understood {
		return Code{Package: npmPackage{request, line.stdio}}, true
	}
	if _, found := line.after("npx", "npm exec", "npm x", "cmd /c npx"); found && !line.optsOut() {
		return Code{NotUnderstood: `This form of npx runs as written, so its package is not pinned. ` +
			`Write command = "npx" and args = ["-y", "PACKAGE", ...], or accept it with pin_package = false.`}, true
	}
	if args, found := line.after("bunx", "bun x", "pnpx", "pnpm dlx", "yarn dlx"); found {
		return Code{Floating: floatingNode(args)}, true
	}
	return Code{}, false
}

// floatingNode returns the remark on a launch that runs as written, or "" if its package cannot move.
func floatingNode(args []string) string {
	spec, flags := operand(args, oneOf("-p", "--package", "--registry"))
	spec = cmp.Or(flags["--package"], flags["-p"], spec)
	if staysPut(spec) || exactVersion().MatchString(spec) {
		return ""
	}
	if name, ok := npm.PackageName(spec); ok {
		return floats(spec, name+"@X.Y.Z")
	}
	repository, _, _ := strings.Cut(spec, "#")
	return floats(spec, repository+"#COMMIT")
}

// An npmPackage is the [Package] of an npx launch.
type npmPackage struct {
	request npm.Request
	stdio   *state.Stdio
}

func (p npmPackage) Spec() string  { return p.request.Spec }
func (p npmPackage) IsExact() bool { return p.request.Version != "" }

func (p npmPackage) Resolve(ctx context.Context, m Machine, locked state.Package) (state.Package, error) {
	return p.installer(m).Resolve(ctx, locked)
}

func (p npmPackage) Install(ctx context.Context, m Machine, pinned state.Package) (Program, error) {
	installer := p.installer(m)
	folder, cached, err := installer.Locate(pinned)
	if err != nil {
		return Program{}, err
	}
	if !cached && m.Offline {
		err = ErrNotCached
	} else if !cached {
		err = installer.Install(ctx, pinned, folder)
	}
	if errors.Is(err, npm.ErrIntegrity) {
		err = ErrReplaced
	}
	if err != nil {
		return Program{}, fmt.Errorf("cannot install %s@%s: %w", pinned.Name, pinned.Version, err)
	}
	path, err := installer.Program(folder)
	return Program{Path: path, Args: p.request.Args, Folder: folder}, err
}

func (p npmPackage) installer(m Machine) *npm.Installer {
	return npm.NewInstaller(p.request, p.stdio, filepath.Join(m.Cache, "npm"), m.Env)
}
