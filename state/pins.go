package state

import (
	"maps"
	"slices"
	"strings"
	"time"
)

// Pins are what was measured of a server's code.
type Pins struct {
	// Files maps each path that pin_files matches to its digest.
	Files   map[string]string `json:"files,omitempty"`
	Package Package           `json:"package,omitzero"`
}

// A Package is the release that an npx or uvx launch runs, or the image that docker or podman does.
type Package struct {
	Spec string `json:"spec"` // as the launch writes it
	Name string `json:"name"`
	// Version is a digest for an image.
	Version string `json:"version"`
	// Integrity is that of an npm release.
	Integrity string `json:"integrity,omitempty"`
	// Python is the oldest version of Python for which the tree was resolved.
	Python string `json:"python,omitempty"`
	// Released is when it was published, if the registry says. It pins nothing.
	Released time.Time `json:"released,omitzero"`
	// Before stands for the tree in format 1: no dependency that was published later is used.
	Before time.Time `json:"before,omitzero"`
	// Tree has all that is installed on any platform, the release itself too, sorted. An image has none.
	Tree []Dependency `json:"tree,omitempty"`
}

// A Dependency is one package of a tree. It names no registry.
type Dependency struct {
	Name    string `json:"name"`
	Version string `json:"version"`

	// Path is npm's folder for it below node_modules, if that is not its name.
	Path      string            `json:"path,omitempty"`
	Integrity string            `json:"integrity,omitempty"`
	Bin       map[string]string `json:"bin,omitempty"`
	// Script is true if it has an install script. No other package's is run.
	Script   bool     `json:"script,omitzero"`
	Optional bool     `json:"optional,omitzero"`
	OS       []string `json:"os,omitempty"`
	CPU      []string `json:"cpu,omitempty"`

	// Marker says where Python needs it, and Hashes are those of its wheels.
	Marker string   `json:"marker,omitempty"`
	Hashes []string `json:"hashes,omitempty"`
}

// IsZero reports whether nothing is pinned.
func (p Pins) IsZero() bool { return len(p.Files) == 0 && p.Package.IsZero() }

// Equal reports whether p and other pin the same code.
func (p Pins) Equal(other Pins) bool {
	return maps.Equal(p.Files, other.Files) && p.Package.Equal(other.Package)
}

// WithoutTree returns as much of p as a person reads.
func (p Pins) WithoutTree() Pins {
	p.Package.Tree = nil
	p.Package.Released = time.Time{}
	return p
}

// IsZero reports whether no package is pinned.
func (p Package) IsZero() bool { return p.Spec == "" }

// IsDated reports whether a date stands for the dependencies of p, as in format 1.
func (p Package) IsDated() bool { return !p.Before.IsZero() && len(p.Tree) == 0 }

// Equal reports whether p and other pin the same code.
func (p Package) Equal(other Package) bool {
	return p.SameRelease(other) && p.Python == other.Python && p.Before.Equal(other.Before) &&
		slices.EqualFunc(p.Tree, other.Tree, Dependency.Equal)
}

// SameRelease reports whether p and other differ at most in their trees.
func (p Package) SameRelease(other Package) bool {
	return p.Spec == other.Spec && p.Name == other.Name && p.Version == other.Version && p.Integrity == other.Integrity
}

// Replaced returns, by its place in the tree of p, each package that has the version of one in before, and other
// content. A wheel that is only added or only withdrawn replaces nothing.
func (p Package) Replaced(before Package) map[int]Dependency {
	known := make(map[string]Dependency, len(before.Tree))
	for _, d := range before.Tree {
		known[d.ID()] = d
	}
	replaced := make(map[int]Dependency)
	for i, d := range p.Tree {
		was, found := known[d.ID()]
		if found && lacksAny(d.digests(), was.digests()) && lacksAny(was.digests(), d.digests()) {
			replaced[i] = was
		}
	}
	return replaced
}

func lacksAny(list, wanted []string) bool {
	return slices.ContainsFunc(wanted, func(item string) bool { return !slices.Contains(list, item) })
}

// ID returns NAME@VERSION.
func (d Dependency) ID() string { return d.Name + "@" + d.Version }

// Equal reports whether d and other install the same in the same place.
func (d Dependency) Equal(other Dependency) bool {
	return d.Name == other.Name && d.Version == other.Version && d.Path == other.Path &&
		d.Integrity == other.Integrity && maps.Equal(d.Bin, other.Bin) &&
		d.Script == other.Script && d.Optional == other.Optional &&
		slices.Equal(d.OS, other.OS) && slices.Equal(d.CPU, other.CPU) &&
		d.Marker == other.Marker && slices.Equal(d.Hashes, other.Hashes)
}

func (d Dependency) digests() []string { return append(strings.Fields(d.Integrity), d.Hashes...) }
