package npm

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/state"
)

const (
	modules = "node_modules"
	nested  = "/" + modules + "/"
)

// A lockEntry is one package of a package-lock.json.
type lockEntry struct {
	Name      string            `json:"name"` // only of an alias
	Version   string            `json:"version"`
	Integrity string            `json:"integrity"`
	Resolved  string            `json:"resolved"`
	InBundle  bool              `json:"inBundle"`
	Optional  bool              `json:"optional"`
	Script    bool              `json:"hasInstallScript"`
	Bin       map[string]string `json:"bin"`
	OS        jsontext.Value    `json:"os"`
	CPU       jsontext.Value    `json:"cpu"`
}

// parseTree reads a package-lock.json. npm was told to leave out the addresses of a registry's
// packages, so one that has an address comes from elsewhere. It is given no integrity.
func parseTree(text []byte) (tree []state.Dependency, err error) {
	var lock struct {
		Packages map[string]lockEntry `json:"packages"`
	}
	if err := json.Unmarshal(text, &lock); err != nil {
		return nil, fmt.Errorf("npm's package-lock.json cannot be read: %w", err)
	}
	for key, entry := range lock.Packages {
		place, isPackage := strings.CutPrefix(key, modules+"/")
		if !isPackage || entry.InBundle {
			continue // what is bundled is in the tarball of the package above it
		}
		d := state.Dependency{
			Name: cmp.Or(entry.Name, lastName(place)), Version: entry.Version, Bin: entry.Bin,
			Script: entry.Script, Optional: entry.Optional, OS: list(entry.OS), CPU: list(entry.CPU),
		}
		if place != d.Name {
			d.Path = place
		}
		if entry.Resolved == "" {
			d.Integrity = strongest(entry.Integrity)
		}
		tree = append(tree, d)
	}
	slices.SortFunc(tree, func(a, b state.Dependency) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Path, b.Path))
	})
	return tree, nil
}

// list reads a member that is a string or a list of them.
func list(value jsontext.Value) (items []string) {
	if json.Unmarshal(value, &items) != nil {
		return strings.Fields(exact.Text(value))
	}
	return items
}

// placeOf returns a package's folder below node_modules, with slashes.
func placeOf(d state.Dependency) string { return cmp.Or(d.Path, d.Name) }

func folderOf(root string, d state.Dependency) string {
	return filepath.Join(root, modules, filepath.FromSlash(placeOf(d)))
}

func lastName(place string) string {
	names := strings.Split(place, nested)
	return names[len(names)-1]
}

// parentOf returns the place of the package in whose folder d lies, or "".
func parentOf(d state.Dependency) string {
	return d.Path[:max(strings.LastIndex(d.Path, nested), 0)]
}

func depthOf(d state.Dependency) int { return strings.Count(d.Path, nested) }

// topOf returns the package that is at the top of a tree under a name.
func topOf(tree []state.Dependency, name string) state.Dependency {
	for _, d := range tree {
		if d.Name == name && d.Path == "" {
			return d
		}
	}
	return state.Dependency{}
}
