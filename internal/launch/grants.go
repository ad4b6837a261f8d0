package launch

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/file/paths"
	"github.com/mcpctl/mcpctl/internal/file/userdir"
	"github.com/mcpctl/mcpctl/internal/launch/pins"
	"github.com/mcpctl/mcpctl/internal/launch/sandbox"
	"github.com/mcpctl/mcpctl/state"
)

// GrantPath returns where a path of a sandbox block leads, for a child whose dir is given. It follows no link.
func GrantPath(dir string, grant state.Template) (string, error) {
	path := Expand(grant, func(string) string { return "" })
	if grant != "~" && !strings.HasPrefix(string(grant), "~/") {
		return filepath.Clean(pins.Path(dir, path)), nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, path[1:]), err
}

// grantFiles puts the read and write of the sandbox block into spec.
func (s *Server) grantFiles(spec *sandbox.Spec, dir string) error {
	read, readErr := grantPaths(dir, s.Launch.Stdio.Sandbox.Read)
	write, writeErr := grantPaths(dir, s.Launch.Stdio.Sandbox.Write)
	spec.Read, spec.Write = read, write
	if !s.Writable {
		spec.Read, spec.Write = slices.Concat(read, write), nil
	}
	// Git keeps no empty folder, so one to write in is often missing.
	spec.Make = slices.DeleteFunc(slices.Clone(write), mayBeFile)
	return cmp.Or(readErr, writeErr)
}

func grantPaths(dir string, grants []state.Template) ([]string, error) {
	found := make([]string, len(grants))
	for i, grant := range grants {
		path, err := GrantPath(dir, grant)
		if err != nil {
			return nil, err
		}
		found[i] = path
	}
	return found, nil
}

// mayBeFile reports whether a name has an extension.
func mayBeFile(path string) bool {
	return strings.Contains(strings.TrimPrefix(filepath.Base(path), "."), ".")
}

// pinnedCode returns what pin_files take in. A folder that is pinned whole is granted whole, so that it can be listed.
func pinnedCode(dir string, patterns []string, files map[string]string) (code []string) {
	var folders []string
	for _, pattern := range patterns {
		folder, whole := strings.CutSuffix(path.Clean(pattern), "/**")
		if whole && !strings.ContainsAny(folder, `*?[{\`) && filepath.IsLocal(folder) {
			folders = append(folders, pins.Path(dir, folder))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file := filepath.Clean(pins.Path(dir, name))
		if !slices.ContainsFunc(folders, func(folder string) bool { return paths.Within(file, folder) }) {
			code = append(code, file)
		}
	}
	return append(code, folders...)
}

// grantHome gives spec a home that is this project's and this server's alone, and keeps it from mcpctl's other files.
func (s *Server) grantHome(spec *sandbox.Spec) error {
	if _, err := os.UserHomeDir(); err != nil {
		return fmt.Errorf("%w; set it for mcpctl, which must know what to keep from the server", err)
	}
	own, ownErr := userdir.State(s.Env)
	cache, cacheErr := userdir.Cache(s.Env)
	logins, loginsErr := userdir.Logins()
	if err := cmp.Or(ownErr, cacheErr, loginsErr); err != nil {
		return err
	}
	spec.Forbidden = []string{own, cache, logins}
	var err error
	spec.Home, err = s.home()
	return err
}

// home returns the folder that is kept for this server in this project.
func (s *Server) home() (string, error) {
	own, ownErr := userdir.State(s.Env)
	cache, cacheErr := userdir.Cache(s.Env)
	dir := paths.Real(s.Dir)
	if paths.Within(dir, paths.Real(cache)) { // the copy of a git source, which serves every project
		dir += "\x00" + paths.Real(".")
	}
	project := exact.HexDigest([]byte(dir))[:32]
	return filepath.Join(own, "homes", project, s.Address), cmp.Or(ownErr, cacheErr)
}
