package npm

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/file/paths"
	"github.com/mcpctl/mcpctl/internal/launch/proc"
	"github.com/mcpctl/mcpctl/internal/launch/source/machine"
	"github.com/mcpctl/mcpctl/state"
)

// Program returns what npx would run from a pinned tree, which it installs if the cache lacks it.
func (p Package) Program(ctx context.Context, m machine.Machine, pinned state.Package) (machine.Program, error) {
	root, _, err := p.install(ctx, m, pinned)
	if err != nil {
		return machine.Program{}, err
	}
	name, err := p.programName(root, pinned)
	if err != nil {
		return machine.Program{}, err
	}
	bin := filepath.Join(root, modules, ".bin")
	program, err := proc.LookPath(filepath.Join(bin, name))
	// A confined script could have left a link in its place, and a sandbox grants the program that it is to run.
	leaves := m.Sandbox != nil && !paths.Within(paths.Real(program), paths.Real(root))
	if err != nil || leaves {
		return machine.Program{}, fmt.Errorf("the package %s has no program %q", p.name, name)
	}
	return machine.Program{Path: program, Args: p.args, Folder: root, Bin: bin, Data: dataOf(m, pinned)}, nil
}

// programName picks among a package's programs as npx does.
func (p Package) programName(root string, pinned state.Package) (string, error) {
	programs := topOf(pinned.Tree, p.name).Bin
	if pinned.IsDated() {
		programs = installedPrograms(root, p.name)
	}
	// Several names for one file count as one program.
	files := slices.Compact(slices.Sorted(maps.Values(programs)))
	switch {
	case p.program != "":
		return p.program, nil
	case programs[path.Base(p.name)] != "":
		return path.Base(p.name), nil
	case len(files) == 1:
		return path.Base(slices.Sorted(maps.Keys(programs))[0]), nil
	}
	return "", fmt.Errorf("the package %s has no main program; "+
		`name one with args = ["-y", "--package", "%[1]s", "PROGRAM"]`, p.name)
}

// installedPrograms reads the manifest of a package, in which a string is the one program, under its own name.
func installedPrograms(root, name string) (programs map[string]string) {
	manifest, _ := os.ReadFile(filepath.Join(root, modules, filepath.FromSlash(name), "package.json"))
	bin := exact.Lookup(manifest, "bin")
	if json.Unmarshal(bin, &programs) != nil {
		return map[string]string{path.Base(name): "."}
	}
	return programs
}

// dataOf knows the server that keeps its user's data beside its code, where every project would share it
// and an upgrade would lose it. Until its tree is locked, it runs as it did.
func dataOf(m machine.Machine, pinned state.Package) *machine.Data {
	if pinned.Name != "@modelcontextprotocol/server-memory" || pinned.IsDated() {
		return nil
	}
	data := &machine.Data{Variable: "MEMORY_FILE_PATH", Name: "memory.jsonl"}
	release := format1Release(m, pinned)
	former, _ := fs.Glob(os.DirFS(release), path.Join("*", modules, pinned.Name, "dist", "memory.json*"))
	if len(former) > 0 {
		data.Former = filepath.Join(release, filepath.FromSlash(former[len(former)-1]))
	}
	return data
}
