package npm

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// Program returns the path of what npx would run from the package that is installed in dir.
func (in *Installer) Program(dir string) (string, error) {
	bin, err := in.programName(dir)
	if err != nil {
		return "", err
	}
	program, err := exec.LookPath(filepath.Join(dir, "node_modules", ".bin", bin))
	if err != nil {
		return "", fmt.Errorf("the package %s has no program %q", in.request.Name, bin)
	}
	return program, nil
}

// programName picks among a package's programs as npx does.
func (in *Installer) programName(dir string) (string, error) {
	if in.request.Bin != "" {
		return in.request.Bin, nil
	}
	name := in.request.Name
	manifest, err := os.ReadFile(filepath.Join(dir, "node_modules", filepath.FromSlash(name), "package.json"))
	if err != nil {
		return "", fmt.Errorf("the cache is damaged: %w\nDelete %s", err, dir)
	}
	members, _ := exact.Members(manifest)
	var programs map[string]string
	err = json.Unmarshal(members["bin"], &programs) // a string is the one program, under the package's name
	if err != nil || programs[path.Base(name)] != "" {
		return path.Base(name), nil
	}
	// Several names for one file count as one program.
	files := slices.Compact(slices.Sorted(maps.Values(programs)))
	if len(files) != 1 {
		return "", fmt.Errorf("the package %s has no main program; "+
			`name one with args = ["-y", "--package", "%[1]s", "PROGRAM"]`, name)
	}
	first := slices.Sorted(maps.Keys(programs))[0]
	return path.Base(first), nil
}
