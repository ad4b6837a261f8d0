package uv

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/mcpctl/mcpctl/state"
)

// A pylock is a resolution in the form of PEP 751.
type pylock struct {
	Packages []struct {
		Name, Version, Marker string
		Wheels                []struct {
			Uploaded time.Time `toml:"upload-time"`
			Hashes   struct{ SHA256 string }
		}
	}
}

func parsePylock(text []byte) (lock pylock, err error) {
	if err := toml.Unmarshal(text, &lock); err != nil {
		return pylock{}, errors.New("uv's resolution cannot be read; upgrade uv")
	}
	return lock, nil
}

func (l pylock) tree() (tree []state.Dependency) {
	for _, p := range l.Packages {
		d := state.Dependency{Name: p.Name, Version: p.Version, Marker: p.Marker}
		for _, wheel := range p.Wheels {
			d.Hashes = append(d.Hashes, "sha256:"+wheel.Hashes.SHA256)
		}
		slices.Sort(d.Hashes)
		d.Hashes = slices.Compact(d.Hashes)
		tree = append(tree, d)
	}
	slices.SortFunc(tree, func(a, b state.Dependency) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Version, b.Version))
	})
	return tree
}

// released returns when the first wheel of a package was uploaded, or zero if the index does not say.
func (l pylock) released(name string) (first time.Time) {
	for _, p := range l.Packages {
		for _, wheel := range p.Wheels {
			if p.Name == name && (first.IsZero() || wheel.Uploaded.Before(first)) {
				first = wheel.Uploaded
			}
		}
	}
	return first.UTC().Truncate(time.Second)
}

// versionsOf returns those at which a package stands in a tree: several, if they differ by Python or platform.
func versionsOf(tree []state.Dependency, name string) (versions []string) {
	for _, d := range tree {
		if d.Name == name {
			versions = append(versions, d.Version)
		}
	}
	return versions
}

// pinOf returns the requirement of exactly one package of a tree.
func pinOf(d state.Dependency) string {
	if d.Marker == "" {
		return d.Name + "==" + d.Version
	}
	return d.Name + "==" + d.Version + " ; " + d.Marker
}
