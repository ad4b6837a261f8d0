package scan

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/mcpctl/mcpctl/internal/clients/importer"
	"github.com/mcpctl/mcpctl/internal/file/paths"
	"github.com/mcpctl/mcpctl/internal/gitsource"
	"github.com/mcpctl/mcpctl/state"
)

// served returns the configuration's folder and the lock of a gateway that is started in its project's folder.
func served(at place, cwd importer.Text, flags map[string]string) (config, lock string) {
	dir, whole := cwd.Literal()
	dir = resolve(resolve(paths.Absolute(at.root), dir), flags["chdir"])
	marker, finds := flags["find-root"]
	// Two clients may share one file, through a link.
	isItself := marker == at.name || paths.SameFile(filepath.Join(dir, marker), filepath.Join(dir, at.name))
	findsRoot := isItself && filepath.IsLocal(marker) && dir == paths.Absolute(at.root)
	if !whole || finds && !findsRoot {
		return filepath.Join(paths.Real(at.root), "?"), "" // it could be anywhere
	}
	return locate(dir, flags["config"], flags["lock"])
}

// locate returns where --config and --lock lead from dir. A source in git stays as it is written.
func locate(dir, configFlag, lockFlag string) (config, lock string) {
	if lockFlag != "" {
		lock = paths.Real(resolve(dir, lockFlag))
	}
	if gitsource.Is(configFlag) {
		return configFlag, lock
	}
	config = resolve(dir, configFlag)
	if info, err := os.Stat(config); err == nil && !info.IsDir() {
		config = filepath.Dir(config)
	}
	return paths.Real(config), cmp.Or(lock, paths.Real(filepath.Join(config, state.FileName)))
}
