// Package npm resolves and installs the packages of npx launches, with the
// user's own npm, in a cache that belongs to mcpctl.
package npm

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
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
	cache string
	npm   string
	env   []string
}

// For returns the installer for an npx launch. It never sees that launch's credentials.
func For(launch *state.Launch) (*Installer, error) {
	cache := os.Getenv("MCPCTL_CACHE_DIR")
	if cache == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return nil, fmt.Errorf("there is no folder for npm packages: %w; set MCPCTL_CACHE_DIR", err)
		}
		cache = filepath.Join(user, "mcpctl")
	}
	cache, err := filepath.Abs(filepath.Join(cache, "npm"))
	if err != nil {
		return nil, err
	}

	names := append(environ.Standard(), "NPM_TOKEN", "NODE_AUTH_TOKEN") // what an .npmrc usually refers to
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); isSetting(name) {
			names = append(names, name)
		}
	}
	credentials := launch.Credentials()
	in := &Installer{cache: cache, npm: "npm"}
	in.env = environ.Env(os.Environ()).Select(slices.DeleteFunc(names, func(name string) bool { return slices.Contains(credentials, name) })...)
	for _, name := range slices.Sorted(maps.Keys(launch.Stdio.Env)) {
		if value, literal := template.Literal(launch.Stdio.Env[name]); literal && isSetting(name) {
			in.env = append(in.env, name+"="+value)
		}
	}
	if filepath.IsAbs(launch.Stdio.Command) {
		in.npm = filepath.Join(filepath.Dir(launch.Stdio.Command), "npm")
	}
	return in, nil
}

func isSetting(variable string) bool {
	return strings.HasPrefix(strings.ToLower(variable), "npm_config_")
}

// run runs npm with dir as its project, so that it looks in no other folder for an .npmrc.
func (in *Installer) run(ctx context.Context, dir string, env []string, args ...string) ([]byte, error) {
	program, err := exec.LookPath(in.npm)
	if err != nil {
		return nil, errors.New("npm is not on PATH, and an npx launch needs it; install Node.js")
	}
	ctx, cancel := context.WithTimeoutCause(ctx, commandTimeout, errors.New("it took more than 10 minutes"))
	defer cancel()
	flags := []string{"--prefix", dir, "--global=false", "--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=error", "--fetch-retries=1", "--fetch-retry-mintimeout=500"}
	stdout, stderr, err := proc.Output(ctx, proc.Command{Path: program, Args: append(args, flags...), Env: env, Dir: dir})
	if err != nil {
		lines := strings.Split(strings.TrimSpace(secret.Mask("", stderr)), "\n")
		return nil, fmt.Errorf("npm %s failed (%w):\n%s", args[0], err, hidden.Lines("  | ", strings.Join(lines[:min(len(lines), 12)], "\n")))
	}
	return stdout, nil
}
