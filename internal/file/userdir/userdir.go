// Package userdir says where mcpctl keeps a user's files, outside any project.
package userdir

import (
	"fmt"
	"os"
	"os/user"
	"path/filepath"

	"github.com/mcpctl/mcpctl/internal/environ"
)

// Cache returns the folder of what can be fetched again: installed packages.
func Cache(env environ.Env) (string, error) {
	return locate(env, "MCPCTL_CACHE_DIR", os.UserCacheDir, "mcpctl")
}

// State returns the folder of receipts, and of the homes of sandboxed servers. It does not go by XDG_STATE_HOME:
// agents pass little but HOME to a gateway, which must find the receipt that apply wrote in a shell.
func State(env environ.Env) (string, error) {
	return locate(env, "MCPCTL_STATE_DIR", home, filepath.Join(".local", "state", "mcpctl"))
}

// Logins returns the folder of OAuth tokens.
func Logins() (string, error) {
	dir, err := os.UserConfigDir()
	return filepath.Join(dir, "mcpctl", "logins"), err
}

// home also serves a gateway that was started with an empty environment.
func home() (string, error) {
	if dir, err := os.UserHomeDir(); err == nil {
		return dir, nil
	}
	account, err := user.Current()
	if err != nil {
		return "", err
	}
	return account.HomeDir, nil
}

func locate(env environ.Env, override string, base func() (string, error), below string) (string, error) {
	if dir := env.Get(override); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := base()
	if err != nil {
		return "", fmt.Errorf("mcpctl has no folder of its own: %w; set %s", err, override)
	}
	return filepath.Abs(filepath.Join(dir, below))
}
