//go:build linux && (amd64 || arm64)

package grant

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/mcpctl/mcpctl/internal/environ"
	"github.com/mcpctl/mcpctl/internal/file/paths"
	"github.com/mcpctl/mcpctl/internal/launch/proc"
)

// needs gathers what is granted without having been asked for.
type needs struct {
	command proc.Command
	dir     string // where the command starts
	local   string // the user's ~/.local
	// A branch decides what is in projects. In changeable, either a branch or the server does.
	projects, changeable []string
	// guarded folders are never granted whole, and neither is one that contains them.
	guarded []string
	// Nothing in a closed folder is granted.
	closed []string

	paths     []string
	followed  []string // programs
	variables map[string]string
}

func newNeeds(r Request, granted []string) *needs {
	n := &needs{command: r.Command, dir: resolveExisting(r.Command.Dir), variables: make(map[string]string)}
	n.guarded = []string{"/etc", "/proc"}
	ours, _ := os.UserHomeDir()
	for _, home := range []string{n.getenv("HOME"), ours} {
		if home != "" {
			n.local = resolveExisting(filepath.Join(home, ".local"))
			n.guarded = append(n.guarded, resolveExisting(home), n.local, filepath.Join(n.local, "share"))
		}
	}
	for _, folder := range append([]string{n.dir}, r.Projects...) {
		if project, ok := n.projectOf(resolveExisting(folder)); ok {
			n.projects = append(n.projects, project)
		}
	}
	n.changeable = slices.Concat(n.projects, granted)
	n.guarded = slices.Concat(n.guarded, n.projects, []string{n.dir})

	program := resolveExisting(filepath.Dir(n.absolute(r.Command.Path)))
	for _, folder := range r.Forbidden {
		folder = resolveExisting(folder)
		n.guarded = append(n.guarded, folder)
		if !paths.Within(program, folder) { // a program that mcpctl has installed may need what is beside it
			n.closed = append(n.closed, folder)
		}
	}
	return n
}

// projectOf returns the outermost checkout around folder, or else folder. A home and all above it are no project.
func (n *needs) projectOf(folder string) (project string, ok bool) {
	project = folder
	for above := range ancestors(folder) {
		if !n.isGuarded(above) && paths.Exists(filepath.Join(above, ".git")) {
			project = above
		}
	}
	return project, !n.isGuarded(project)
}

// getenv reads the command's environment, in which the last setting wins.
func (n *needs) getenv(name string) string { return environ.Env(n.command.Env).Get(name) }

// absolute returns path as the command would find it.
func (n *needs) absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(n.dir, path)
}

func (n *needs) isGuarded(path string) bool { return containsAny(path, n.guarded) }

// addSystemPath grants a path that only the administrator can change, wherever it leads.
func (n *needs) addSystemPath(path string) {
	if _, err := os.Lstat(path); err != nil {
		return // most are absent, and this is the cheapest way to learn it
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		n.add(resolved)
	}
}

// addBeneath grants what matches the patterns in folder. It follows no
// link, since a branch or a server could point one at any file, even in the same folder.
func (n *needs) addBeneath(folder string, patterns ...string) {
	for _, path := range matches(folder, patterns...) {
		if resolved, err := filepath.EvalSymlinks(path); err == nil && resolved == path {
			n.add(path)
		}
	}
}

// add grants a path without links. Landlock cannot take a guarded folder out of
// a grant, so one that contains any is replaced by its other entries.
func (n *needs) add(path string) {
	switch {
	case paths.WithinAny(path, n.paths) || paths.WithinAny(path, n.closed) || slices.Contains(n.guarded, path):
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
	var found []string
	for _, pattern := range patterns {
		names, _ := fs.Glob(os.DirFS(folder), pattern)
		for _, name := range names {
			found = append(found, filepath.Join(folder, name))
		}
	}
	return found
}
