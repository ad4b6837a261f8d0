// Package image pins the image of a docker or podman launch to the digest of its index, which is the same on every
// platform. It asks the registry itself, so a plan needs no pull to see that a tag has moved.
package image

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/environ"
	"github.com/mcpctl/mcpctl/internal/launch/proc"
	"github.com/mcpctl/mcpctl/internal/launch/source/machine"
	"github.com/mcpctl/mcpctl/state"
)

// A Package is the image that one launch runs.
type Package struct {
	reference
	launch *state.Stdio
	engine string   // "docker" or "podman"
	global []string // the flags before the engine's command
	at     int      // which of the launch's arguments it is
}

// Parse reads the argument of a launch that names its image.
func Parse(launch *state.Stdio, engine string, global []string, at int) (p Package, understood bool) {
	r, understood := parseReference(string(launch.Args[at]))
	return Package{r, launch, engine, global, at}, understood
}

// Spec returns the image as it is written.
func (p Package) Spec() string { return p.written }

// Resolve returns the digest that the launch names, or else the one to which its tag now leads.
func (p Package) Resolve(ctx context.Context, m machine.Machine, _ state.Package) (state.Package, error) {
	pinned := state.Package{Spec: p.written, Name: p.name, Version: p.digest}
	if p.digest != "" {
		return pinned, nil
	}
	var err error
	pinned.Version, err = p.Newest(ctx, m, pinned)
	return pinned, err
}

// Review is [Package.Resolve]: nothing can be replaced under a digest.
func (p Package) Review(ctx context.Context, m machine.Machine, pinned state.Package) (state.Package, error) {
	if err := p.check(pinned); err != nil {
		return state.Package{}, err
	}
	return p.Resolve(ctx, m, pinned)
}

// Newest returns the digest to which the image's tag now leads. Without a tag, that is "latest".
func (p Package) Newest(ctx context.Context, m machine.Machine, _ state.Package) (string, error) {
	if m.Offline {
		return "", machine.ErrOffline
	}
	ctx, cancel := machine.Bounded(ctx)
	defer cancel()
	digest, err := p.lookUp(ctx, p.environment(m))
	if err != nil {
		return "", fmt.Errorf("cannot look up the image %s: %w\n"+
			"For a private image, log in with %q. A local image needs pin_package = false in its stdio block",
			p.written, err, p.engine+" login")
	}
	return digest, nil
}

// Program returns the launch with the digest in place of the tag. The engine checks the content, and pulls
// what it lacks. A launch that a lock of format 1 approved runs as written.
func (p Package) Program(_ context.Context, _ machine.Machine, pinned state.Package) (machine.Program, error) {
	args := slices.Clone(p.launch.Args)
	if pinned.IsZero() {
		return machine.Program{Args: args}, nil
	}
	args[p.at] = state.Template(p.name + "@" + pinned.Version)
	return machine.Program{Args: args}, p.check(pinned)
}

// Install has the engine pull a pinned image, and reports whether it lacked that.
func (p Package) Install(ctx context.Context, m machine.Machine, pinned state.Package) (bool, error) {
	if err := p.check(pinned); err != nil {
		return false, err
	}
	engine, err := machine.Tool(p.launch.Command, p.engine)
	if err != nil {
		return false, err
	}
	run := func(command ...string) error {
		args := slices.Concat(p.global, command, []string{p.name + "@" + pinned.Version})
		cmd := proc.Command{Path: engine, Args: args, Env: p.environment(m), Dir: os.TempDir()}
		_, err := machine.Run(ctx, p.engine+" "+command[0], cmd)
		return err
	}
	if err := run("image", "inspect"); err == nil {
		return false, nil
	}
	if m.Offline {
		return false, machine.ErrNotCached
	}
	return true, run(append([]string{"pull", "--quiet"}, p.platform()...)...)
}

// platform returns the launch's flag for an image of another platform than the engine's, if it has one.
func (p Package) platform() []string {
	for i, arg := range p.launch.Args[:p.at] {
		if arg == "--platform" {
			return []string{"--platform=" + string(p.launch.Args[i+1])}
		} else if strings.HasPrefix(string(arg), "--platform=") {
			return []string{string(arg)}
		}
	}
	return nil
}

// environment returns what the engine's client and its helpers need in order to find the engine and the logins.
func (p Package) environment(m machine.Machine) environ.Env {
	isSetting := func(name string) bool {
		return strings.HasPrefix(name, "DOCKER_") || strings.HasPrefix(name, "CONTAINER") || name == "REGISTRY_AUTH_FILE"
	}
	plain := m.Plain()
	// A relative path in a launch would be the project's, and a branch's file must not name a helper to run.
	own := slices.DeleteFunc(machine.Settings(p.launch, isSetting), func(variable string) bool {
		name, value, _ := strings.Cut(variable, "=")
		return (name == "DOCKER_CONFIG" || name == "REGISTRY_AUTH_FILE") && !filepath.IsAbs(value)
	})
	return slices.Concat(plain, own)
}

// check keeps a lock from naming another image than the launch does.
func (p Package) check(pinned state.Package) error {
	asWritten := pinned.Spec == p.written && pinned.Name == p.name && (p.digest == "" || p.digest == pinned.Version)
	if !asWritten || !validDigest().MatchString(pinned.Version) {
		return machine.InvalidPin(p.written, errors.New("it is not a digest of that image"))
	}
	return nil
}
