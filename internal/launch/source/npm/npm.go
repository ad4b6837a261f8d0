// Package npm pins and installs the packages of npx launches.
//
// The user's own npm chooses a tree and runs install scripts. An install from the lock chooses nothing, so the
// tarballs are fetched here, with npm's settings: that takes a fraction of the time of "npm ci".
package npm

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/launch/proc"
	"github.com/mcpctl/mcpctl/internal/launch/source/machine"
)

// A client is the user's npm with its settings, for one lookup or install. The caller closes it.
type client struct {
	machine  machine.Machine
	npm      string
	scratch  string
	settings *settings
	registry *registry
}

func (p Package) open(ctx context.Context, m machine.Machine) (*client, error) {
	if m.Offline {
		return nil, machine.ErrOffline
	}
	npm, err := machine.Tool(p.launch.Command, "npm")
	if err != nil {
		return nil, err
	}
	scratch, err := m.Scratch()
	if err != nil {
		return nil, err
	}
	c := &client{machine: m, npm: npm, scratch: scratch, settings: newSettings(m, p.launch)}
	if err := c.configure(ctx); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (c *client) configure(ctx context.Context) error {
	if err := writeManifest(c.scratch, nil); err != nil {
		return err
	}
	printed, err := c.run(ctx, c.settings.env, "config", "list", "--json")
	if err != nil {
		return err
	}
	if err := c.settings.load(printed); err != nil {
		return err
	}
	c.registry = newRegistry(c.settings)
	return nil
}

func (c *client) close() {
	if c.registry != nil {
		c.registry.close()
	}
	_ = os.RemoveAll(c.scratch)
}

// run runs npm in the scratch folder.
func (c *client) run(ctx context.Context, env []string, args ...string) ([]byte, error) {
	output, err := machine.Run(ctx, "npm "+args[0], c.command(c.scratch, env, args...), c.settings.secrets...)
	if err != nil && ctx.Err() == nil {
		message, _, _ := strings.Cut(err.Error(), "\n  | npm error A complete log") // it goes with the folder
		return nil, errors.New(message)
	}
	return output, err
}

// command has npm take dir for its project, so that it reads the .npmrc of no folder above.
// --prefix would do that too, but it also moves npm's global settings there.
func (c *client) command(dir string, env []string, args ...string) proc.Command {
	args = append(args, "--workspaces=false", "--global=false", "--loglevel=error", "--no-update-notifier")
	return proc.Command{Path: c.npm, Args: args, Env: env, Dir: dir}
}

// writeManifest makes dir a project of npm.
func writeManifest(dir string, dependencies map[string]string) error {
	manifest := struct {
		Private      bool              `json:"private"`
		Dependencies map[string]string `json:"dependencies,omitempty"`
	}{true, dependencies}
	return os.WriteFile(filepath.Join(dir, "package.json"), exact.Marshal(manifest), 0o666)
}
