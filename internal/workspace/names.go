package workspace

import (
	"cmp"
	"maps"
	"path/filepath"

	"github.com/mcpctl/mcpctl/internal/file/paths"
	"github.com/mcpctl/mcpctl/state"
)

// Sources returns where the servers of config are declared, and where the lock is,
// with paths from the repository's root. config may be nil.
func (l Location) Sources(config *state.Config) (sources map[string]state.Source, lock string) {
	sources = make(map[string]state.Source)
	files := make(map[string]string)
	for address, declared := range cmp.Or(config, new(state.Config)).Servers {
		source := declared.Source
		if files[source.Server.File] == "" {
			files[source.Server.File] = l.reportedName(source.Server.File)
		}
		file := files[source.Server.File]
		source.Server.File = file
		source.Launch.File = file
		source.Allow = maps.Clone(source.Allow)
		for tool, position := range source.Allow {
			source.Allow[tool] = state.Position{File: file, Line: position.Line}
		}
		sources[address] = source
	}
	return sources, l.reportedName(l.LockPath())
}

// name returns how messages speak of a file. The path of a copy would say nothing.
func (l Location) name(path string) string {
	if l.Catalog != nil && paths.Within(path, l.configDir()) {
		return l.Catalog.Name(path)
	}
	return path
}

// reportedName is name for a report, which may be read on another machine.
func (l Location) reportedName(path string) string {
	if name := l.name(path); name != path {
		return name
	}
	return FromRoot(path)
}

// FromRoot returns a path as code scanning wants it: from the repository's root, with slashes.
func FromRoot(path string) string {
	path = paths.Absolute(path)
	root, isInRepository := paths.Nearest(filepath.Dir(path), ".git")
	if !isInRepository {
		root = paths.Absolute(".")
	}
	relative, err := filepath.Rel(root, path)
	if err != nil {
		return filepath.Base(path)
	}
	return filepath.ToSlash(relative)
}
