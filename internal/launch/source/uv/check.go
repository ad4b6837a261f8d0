package uv

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/launch/source/machine"
	"github.com/mcpctl/mcpctl/internal/text/lazy"
	"github.com/mcpctl/mcpctl/state"
)

var (
	validName    = lazy.Regexp(`^[a-z0-9]+(-[a-z0-9]+)*$`)
	validVersion = lazy.Regexp(`^\d[\w.!+]*$`)
	validHash    = lazy.Regexp(`^sha256:[0-9a-f]{64}$`)
	validMarker  = lazy.Regexp(`^([\w.<>=!~() ]|'[\w.*+ -]*')*$`)
	validPython  = lazy.Regexp(`^3\.\d+$`)
)

// check refuses a pin that is not of the launch's package, or that has anything that uv could take for an address
// or an option.
func (p Package) check(pinned state.Package) error {
	if err := p.fault(pinned); err != nil {
		return machine.InvalidPin(p.Spec(), err)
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
