// Package npm resolves and installs the packages of npx launches, with the
// user's own npm, in a cache that belongs to mcpctl.
package npm

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcpctl/mcpctl/internal/environ"
	"github.com/mcpctl/mcpctl/internal/launch/proc"
	"github.com/mcpctl/mcpctl/internal/model/template"
	"github.com/mcpctl/mcpctl/internal/secret"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/state"
)

const commandTimeout = 10 * time.Minute

// An Installer acts for one launch.
type Installer struct {
	request Request
	cache   string
	npm     string
	env     environ.Env
}

// NewInstaller returns the installer for an npx launch. Of env, npm gets only what it needs.
func NewInstaller(request Request, launch *state.Stdio, cache string, env environ.Env) *Installer {
	in := &Installer{request: request, cache: cache, npm: "npm"}
	in.env = slices.Concat(
		env.Select(environ.Standard()...),
		env.Select("NPM_TOKEN", "NODE_AUTH_TOKEN"), // what an .npmrc usually refers to
		env.Filter(isSetting),
	)
	for _, name := range slices.Sorted(maps.Keys(launch.Env)) {
		if value, literal := template.Literal(launch.Env[name]); literal && isSetting(name) {
			in.env = append(in.env, name+"="+value)
		}
	}
	// A launch that names one installation of Node.js gets the npm of that one.
	if filepath.IsAbs(launch.Command) {
		in.npm = filepath.Join(filepath.Dir(launch.Command), "npm")
	}
	return in
}

// isSetting reports whether npm reads an environment variable as one of its settings.
func isSetting(name string) bool { return strings.HasPrefix(strings.ToLower(name), "npm_config_") }

// run runs npm with dir as its project, so that it looks in no other folder for an .npmrc.
func (in *Installer) run(ctx context.Context, dir string, env []string, args ...string) ([]byte, error) {
	program, err := exec.LookPath(in.npm)
	if err != nil {
		return nil, errors.New("npm is not on PATH, and an npx launch needs it; install Node.js")
	}
	ctx, cancel := context.WithTimeoutCause(ctx, commandTimeout, errors.New("it took more than 10 minutes"))
	defer cancel()
	args = append(args, "--prefix", dir, "--global=false", "--loglevel=error",
		"--no-audit", "--no-fund", "--no-update-notifier", "--fetch-retries=1", "--fetch-retry-mintimeout=500")
	stdout, stderr, err := proc.Output(ctx, proc.Command{Path: program, Args: args, Env: env, Dir: dir})
	if err != nil {
		const mostLines = 12
		lines := strings.Split(strings.TrimSpace(secret.Mask("", stderr)), "\n")
		start := strings.Join(lines[:min(len(lines), mostLines)], "\n")
		return nil, fmt.Errorf("npm %s failed (%w):\n%s", args[0], err, hidden.Lines("  | ", start))
	}
	return stdout, nil
}
