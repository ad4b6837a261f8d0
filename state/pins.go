package state

import (
	"maps"
	"time"
)

// Pins are what was measured of a server's code.
type Pins struct {
	// Files maps each path that pin_files matches to its digest.
	Files   map[string]string `json:"files,omitempty"`
	Package Package           `json:"package,omitzero"`
}

// A Package is the npm release that an npx launch runs.
type Package struct {
	Spec      string `json:"spec"` // as the launch writes it
	Name      string `json:"name"`
	Version   string `json:"version"`
	Integrity string `json:"integrity"`
	// Before is when the dependencies were resolved. None published later is used.
	Before time.Time `json:"before,omitzero"`
}

// IsZero reports whether nothing is pinned.
func (p Pins) IsZero() bool { return len(p.Files) == 0 && p.Package.IsZero() }

// Equal reports whether p and other pin the same code.
func (p Pins) Equal(other Pins) bool {
	return maps.Equal(p.Files, other.Files) &&
		p.Package.SameRelease(other.Package) &&
		p.Package.Before.Equal(other.Package.Before)
}

// IsZero reports whether no package is pinned.
func (p Package) IsZero() bool { return p.Spec == "" }

// SameRelease reports whether p and other differ at most in their dependencies.
func (p Package) SameRelease(other Package) bool {
	p.Before = other.Before
	return p == other
}
