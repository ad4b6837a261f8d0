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

	"github.com/mcpctl/mcpctl/internal/file/paths"
	"github.com/mcpctl/mcpctl/internal/file/userdir"
	"github.com/mcpctl/mcpctl/internal/launch/pins"
	"github.com/mcpctl/mcpctl/internal/launch/sandbox"
	"github.com/mcpctl/mcpctl/internal/model/confinement"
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

// baseSpec returns what a server's sandbox shares with those of its install scripts.
func (s *Server) baseSpec() (sandbox.Spec, error) {
	if _, err := os.UserHomeDir(); err != nil {
		return sandbox.Spec{}, fmt.Errorf("%w; set it for mcpctl, which must know what to keep from the server", err)
	}
	own, ownErr := userdir.State(s.Env)
	cache, cacheErr := userdir.Cache(s.Env)
	logins, loginsErr := userdir.Logins()
	hosts, hostsErr := confinement.Patterns(s.Launch.Stdio.Sandbox.Hosts)
	if s.Offline {
		hosts = nil
	}
	return sandbox.Spec{
		Projects:  []string{s.Dir},
		Forbidden: []string{own, cache, logins},
		Hosts:     hosts,
		Blocked:   s.reporter(),
	}, cmp.Or(ownErr, cacheErr, loginsErr, hostsErr)
}

// childSpec returns what the sandbox block grants a child whose dir is given, and its home.
func (s *Server) childSpec(dir string) (sandbox.Spec, error) {
	spec, baseErr := s.baseSpec()
	home, homeErr := s.home()
	read, readErr := grantPaths(dir, s.Launch.Stdio.Sandbox.Read)
	write, writeErr := grantPaths(dir, s.Launch.Stdio.Sandbox.Write)
	if err := cmp.Or(baseErr, homeErr, readErr, writeErr); err != nil {
		return sandbox.Spec{}, err
	}

	spec.Home, spec.Read, spec.Write = home, read, write
	if !s.Writable {
		spec.Read, spec.Write = slices.Concat(read, write), nil
	}
	// Git keeps no empty folder, so one to write in is often missing.
	spec.Make = slices.DeleteFunc(slices.Clone(write), mayBeFile)
	if s.usesCwd() {
		spec.Projects = append(spec.Projects, paths.Real("."))
	}
	return spec, nil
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
		if !paths.WithinAny(file, folders) {
			code = append(code, file)
		}
	}
	return append(code, folders...)
}
