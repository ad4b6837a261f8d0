package uv

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/mcpctl/mcpctl/internal/launch/source/machine"
	"github.com/mcpctl/mcpctl/internal/text/lazy"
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

var (
	validName    = lazy.Regexp(`^[a-z0-9]+(-[a-z0-9]+)*$`)
	validVersion = lazy.Regexp(`^\d[\w.!+]*$`)
	validHash    = lazy.Regexp(`^sha256:[0-9a-f]{64}$`)
	validMarker  = lazy.Regexp(`^([\w.<>=!~() ]|'[\w.*+ -]*')*$`)
	validPython  = lazy.Regexp(`^3\.\d+$`)
)

// check refuses a pin that is not of the launch's package, or that has anything that uv could take for an address
// or an option. A branch may have edited the lock.
func (p Package) check(pinned state.Package) error {
	if err := p.fault(pinned); err != nil {
		return fmt.Errorf("the lock's pin of %q is not valid: %w\n%s", p.Spec(), err, machine.Repin)
	}
	return nil
}

func (p Package) fault(pinned state.Package) error {
	exact, isExact := strings.CutPrefix(p.from.versions, "==")
	isExact = isExact && validVersion().MatchString(exact)
	switch {
	case pinned.Spec != p.Spec() || pinned.Name != normalName(p.from.name) || !validPython().MatchString(pinned.Python),
		isExact && !sameNumbers(exact, pinned.Version):
		return errors.New("it is not a release of that package")
	case !slices.Equal(versionsOf(pinned.Tree, pinned.Name), []string{pinned.Version}):
		return errors.New("its tree does not have that release")
	}
	for _, d := range pinned.Tree {
		isOdd := func(hash string) bool { return !validHash().MatchString(hash) }
		switch {
		case !validName().MatchString(d.Name) || !validVersion().MatchString(d.Version):
			return fmt.Errorf("%q is not a version of an index's package", d.ID())
		case len(d.Hashes) == 0 || slices.ContainsFunc(d.Hashes, isOdd):
			return fmt.Errorf("%q has no wheel with a valid hash", d.ID())
		case !validMarker().MatchString(d.Marker) || strings.Contains(d.Marker, "--"):
			return fmt.Errorf("%q has a marker that is not valid", d.ID())
		}
	}
	return nil
}

var releaseNumbers = lazy.Regexp(`^[\d.!]*\d`)

// sameNumbers compares two versions up to any suffix. To Python, 1.02 is 1.2.0.
func sameNumbers(a, b string) bool {
	normal := func(version string) string {
		numbers := strings.Split(releaseNumbers().FindString(version), ".")
		for i, number := range numbers {
			numbers[i] = strings.TrimLeft(number, "0")
		}
		return strings.TrimRight(strings.Join(numbers, "."), ".")
	}
	return normal(a) == normal(b)
}
