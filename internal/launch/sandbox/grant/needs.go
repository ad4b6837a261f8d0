//go:build linux && (amd64 || arm64)

package grant

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/launch/proc"
)

// needs gathers what is granted without having been asked for.
type needs struct {
	command proc.Command
	dir     string // where the command starts
	local   string // the user's ~/.local
	// guarded folders are never granted whole, and neither is one that contains them.
	guarded []string

	paths    []string
	followed []string // programs
	userBase string
}

func newNeeds(command proc.Command, forbidden []string) *needs {
	n := &needs{command: command, dir: resolveExisting(command.Dir)}
	n.guarded = append([]string{n.dir, "/etc", "/proc"}, forbidden...)
	ours, _ := os.UserHomeDir()
	for _, home := range []string{n.getenv("HOME"), ours} {
		if home != "" {
			n.local = resolveExisting(filepath.Join(home, ".local"))
			n.guarded = append(n.guarded, resolveExisting(home), n.local, filepath.Join(n.local, "share"))
		}
	}
	return n
}

// getenv reads the command's environment, in which the last setting wins.
func (n *needs) getenv(name string) string {
	for _, variable := range slices.Backward(n.command.Env) {
		if value, ok := strings.CutPrefix(variable, name+"="); ok {
			return value
		}
	}
	return ""
}

// absolute returns path as the command would find it.
func (n *needs) absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(n.dir, path)
}

func (n *needs) isGuarded(path string) bool {
	return slices.ContainsFunc(n.guarded, func(guarded string) bool { return Within(guarded, path) })
}

// addSystemPath grants a path that only the administrator can change, wherever it leads.
func (n *needs) addSystemPath(path string) {
	if _, err := os.Lstat(path); err != nil {
		return // most are absent, and this is the cheapest way to learn it
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		n.add(resolved)
	}
}

// addBeneath grants what matches the patterns in folder. It follows no link out of the
// folder, since a server that can write there could point one at any file.
func (n *needs) addBeneath(folder string, patterns ...string) {
	for _, path := range matches(folder, patterns...) {
		if resolved, err := filepath.EvalSymlinks(path); err == nil && Within(resolved, folder) {
			n.add(resolved)
		}
	}
}

// add grants a path without links. Landlock cannot take a guarded folder out of
// a grant, so one that contains any is replaced by its other entries.
func (n *needs) add(path string) {
	covered := slices.ContainsFunc(n.paths, func(granted string) bool { return Within(path, granted) })
	switch {
	case covered || slices.Contains(n.guarded, path):
	case !n.isGuarded(path):
		n.paths = append(n.paths, path)
	default:
		entries, _ := os.ReadDir(path)
		for _, entry := range entries {
			if entry.Type() != os.ModeSymlink {
				n.add(filepath.Join(path, entry.Name()))
			}
		}
	}
}

// matches returns the paths in folder that match any of the patterns. The folder's own name is no pattern.
func matches(folder string, patterns ...string) []string {
	var paths []string
	for _, pattern := range patterns {
		names, _ := fs.Glob(os.DirFS(folder), pattern)
		for _, name := range names {
			paths = append(paths, filepath.Join(folder, name))
		}
	}
	return paths
}
