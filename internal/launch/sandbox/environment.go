//go:build linux && (amd64 || arm64)

package sandbox

import (
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/environ"
)

// An environment is a server's variables, each as NAME=value.
type environment []string

func (e *environment) get(name string) string { return environ.Env(*e).Get(name) }

func (e *environment) unset(names ...string) {
	*e = slices.DeleteFunc(*e, func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(names, name)
	})
}

func (e *environment) set(value string, names ...string) {
	e.unset(names...)
	for _, name := range names {
		*e = append(*e, name+"="+value)
	}
}

// suggest sets a variable unless the server has its own setting.
func (e *environment) suggest(value, name string) {
	if e.get(name) == "" {
		e.set(value, name)
	}
}

// rehome points the server at its own folders, and away from what it cannot reach.
func (e *environment) rehome(home, temp string) {
	e.set(home, "HOME")
	e.set(temp, "TMPDIR", "TEMP", "TMP")
	e.unset("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR")
	// The sandbox uses these for the server, which would otherwise also learn the proxy's password.
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "FTP_PROXY", "NO_PROXY"} {
		e.unset(name, strings.ToLower(name))
	}
}
