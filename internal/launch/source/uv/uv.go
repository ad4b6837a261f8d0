// Package uv pins and installs the packages of uvx launches, with the user's own uv.
//
// Only wheels are used. Building a source distribution would run its code, and that of build tools
// which no lock names, even to learn what it depends on.
package uv

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/environ"
	"github.com/mcpctl/mcpctl/internal/launch/proc"
	"github.com/mcpctl/mcpctl/internal/launch/source/machine"
)

// A client is the user's uv with its settings, for one lookup or install. The caller closes it.
type client struct {
	uv      string
	env     environ.Env
	scratch string
}

func isSetting(name string) bool { return strings.HasPrefix(name, "UV_") }

func (p Package) open(m machine.Machine) (*client, error) {
	if m.Offline {
		return nil, machine.ErrOffline
	}
	uv, err := machine.Tool(p.launch.Command, "uv")
	if err != nil {
		return nil, err
	}
	scratch, err := m.Scratch()
	if err != nil {
		return nil, err
	}
	plain := m.Plain()
	env := slices.Concat(
		plain.Select(environ.Standard()...), plain.Select("NETRC", "SSL_CLIENT_CERT", "XDG_CONFIG_DIRS", "PYENV_VERSION"),
		plain.Filter(isSetting), machine.Settings(p.launch, isSetting))
	// These would have uv install elsewhere, read a project's settings, or run what it has installed.
	env = env.Filter(func(name string) bool {
		return !slices.Contains([]string{
			"UV_PYTHON", "UV_SYSTEM_PYTHON", "UV_PROJECT", "UV_WORKING_DIR", "UV_COMPILE_BYTECODE", "UV_VENV_SEED",
			"UV_LINK_MODE", "UV_NO_VERIFY_HASHES",
		}, name)
	})
	c := &client{uv: uv, env: env, scratch: scratch}
	// uv takes a project's settings from the nearest such file, and the cache may lie in a checkout.
	if err := c.write("uv.toml", nil); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (c *client) close() { _ = os.RemoveAll(c.scratch) }

func (c *client) write(name string, lines []string) error {
	return os.WriteFile(filepath.Join(c.scratch, name), []byte(strings.Join(lines, "\n")+"\n"), 0o600)
}

// run runs a command such as "pip sync" in the scratch folder.
func (c *client) run(ctx context.Context, command string, args ...string) ([]byte, error) {
	args = slices.Concat(strings.Fields(command), args, []string{"--quiet", "--color=never"})
	return machine.Run(ctx, "uv "+command, proc.Command{Path: c.uv, Args: args, Env: c.env, Dir: c.scratch})
}
