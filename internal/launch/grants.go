package launch

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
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
	block := s.Launch.Stdio.Sandbox
	for _, grant := range block.Read {
		path, err := GrantPath(dir, grant)
		if err == nil {
			_, err = os.Stat(path)
		}
		if err != nil {
			return fmt.Errorf("%w\nCorrect %q in read, or make it", err, grant)
		}
		spec.Read = append(spec.Read, path)
	}
	for _, grant := range block.Write {
		path, err := GrantPath(dir, grant)
		if err == nil {
			err = ensureFolder(path)
		}
		if err != nil {
			return fmt.Errorf("%w\nCorrect %q in write, or make it; for a file that the server makes, grant its folder",
				err, grant)
		}
		if s.Writable {
			spec.Write = append(spec.Write, path)
		} else {
			spec.Read = append(spec.Read, path)
		}
	}
	return nil
}

// ensureFolder makes a folder to write in, since git keeps no empty one.
// It makes none for a name that may be meant for a file, and none above it.
func ensureFolder(path string) error {
	_, err := os.Stat(path)
	hasExtension := strings.Contains(strings.TrimPrefix(filepath.Base(path), "."), ".")
	if !errors.Is(err, fs.ErrNotExist) || hasExtension {
		return err
	}
	if err := os.Mkdir(path, 0o777); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil // another start was first, or it is a dangling link, which the sandbox refuses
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
	own, ownErr := userdir.State(s.Env)
	cache, cacheErr := userdir.Cache(s.Env)
	if err := cmp.Or(ownErr, cacheErr); err != nil {
		return err
	}
	spec.Forbidden = []string{own, cache}
	if logins, err := userdir.Logins(); err == nil { // else there are none
		spec.Forbidden = append(spec.Forbidden, logins)
	}
	project := strings.TrimPrefix(exact.Digest([]byte(paths.Real(s.Dir))), "sha256:")[:32]
	spec.Home = filepath.Join(own, "homes", project, s.Address)
	return nil
}
