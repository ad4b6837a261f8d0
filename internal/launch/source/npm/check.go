package npm

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/launch/source/machine"
	"github.com/mcpctl/mcpctl/internal/text/lazy"
	"github.com/mcpctl/mcpctl/state"
)

var (
	validName    = lazy.Regexp(`^(@[\w~-][\w.~-]*/)?[\w~-][\w.~-]*$`)
	validVersion = lazy.Regexp(`^\d+\.\d+\.\d+([-+][\w.+-]+)?$`)
	validProgram = lazy.Regexp(`^[\w@$+~-][\w@$+~.,= -]*$`)
)

// check refuses a pin that is not of the launch's package, or that could put anything anywhere.
func (p Package) check(pinned state.Package) error {
	if err := p.fault(pinned); err != nil {
		return machine.InvalidPin(p.spec, err)
	}
	return nil
}

func (p Package) fault(pinned state.Package) error {
	asRequested := pinned.Spec == p.spec && pinned.Name == p.name && cmp.Or(p.version, pinned.Version) == pinned.Version
	if !asRequested || !validVersion().MatchString(pinned.Version) {
		return errors.New("it is not a release of that package")
	}
	if pinned.IsDated() && strongest(pinned.Integrity) != "" {
		return nil
	}
	if top := topOf(pinned.Tree, p.name); top.Version != pinned.Version || top.Integrity != pinned.Integrity {
		return errors.New("its tree does not have that release")
	}
	places := make(map[string]int)
	for _, d := range pinned.Tree {
		places[placeOf(d)]++
	}
	for _, d := range pinned.Tree {
		if problem := problemOf(d, places); problem != "" {
			return fmt.Errorf("%q %s", d.ID(), problem)
		}
	}
	return nil
}

func problemOf(d state.Dependency, places map[string]int) string {
	_, _, hasDigest := parseIntegrity(d.Integrity)
	isOdd := func(name string) bool { return !validName().MatchString(name) || strings.EqualFold(name, modules) }
	leavesPackage := func(name string) bool {
		return !validProgram().MatchString(name) || !filepath.IsLocal(d.Bin[name]) ||
			strings.ContainsAny(d.Bin[name], "\\\"%\r\n")
	}
	switch {
	case isOdd(d.Name) || !validVersion().MatchString(d.Version):
		return "is not a version of a registry's package"
	case !hasDigest:
		return "has no valid integrity"
	case slices.ContainsFunc(strings.Split(placeOf(d), nested), isOdd), parentOf(d) != "" && places[parentOf(d)] == 0:
		return "has a path that is not in the tree"
	case places[placeOf(d)] > 1:
		return "has the path of another package"
	case slices.ContainsFunc(slices.Collect(maps.Keys(d.Bin)), leavesPackage):
		return "has a program that is not in its folder"
	}
	return ""
}
