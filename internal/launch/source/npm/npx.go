package npm

import (
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/mcpctl/mcpctl/internal/model/address"
	"github.com/mcpctl/mcpctl/internal/text/lazy"
	"github.com/mcpctl/mcpctl/state"
)

// A Package is what one npx launch runs: a program from one package of a registry.
type Package struct {
	launch  *state.Stdio
	spec    string // name, name@version, name@range or name@tag
	name    string
	version string // empty unless the spec names exactly one

	program string // empty for the package's main one
	args    []state.Template
}

// Spec returns the request as it is written.
func (p Package) Spec() string { return p.spec }

var registrySpec = lazy.Regexp(`^((?:@[a-zA-Z0-9][\w.-]*/)?[a-zA-Z0-9][\w.-]*)(?:@[\w^~<>=*][\w.^~<>=*|+ -]*)?$`)

// PackageName returns the name in a spec, if that is one of a registry package
// and not a path, a URL or a git repository.
func PackageName(spec string) (string, bool) {
	isArchive := slices.ContainsFunc([]string{".tgz", ".tar", ".tar.gz"}, func(extension string) bool {
		return strings.HasSuffix(spec, extension)
	})
	match := registrySpec().FindStringSubmatch(spec)
	if match == nil || isArchive {
		return "", false
	}
	return match[1], true
}

// Parse reads the arguments of an npx launch. It understands only the flags that change nothing about what runs.
func Parse(launch *state.Stdio) (p Package, understood bool) {
	p.launch = launch
	args := launch.Args
	for i := 0; i < len(args); i++ {
		arg := string(args[i])
		flag, value, joined := strings.Cut(arg, "=")
		namesPackage := (flag == "-p" || flag == "--package") && p.spec == ""
		switch {
		case slices.Contains([]string{"-y", "--yes", "-q", "--quiet", "--silent", "--"}, arg):
		case namesPackage && joined:
			p.spec = value
		case namesPackage && i+1 < len(args):
			i++
			p.spec = string(args[i])
		case strings.HasPrefix(arg, "-"):
			return Package{}, false
		default:
			return p.withOperand(arg, args[i+1:])
		}
	}
	return Package{}, false
}

// withOperand completes p by npx's first operand: the package or, after --package, one of its programs.
func (p Package) withOperand(operand string, rest []state.Template) (Package, bool) {
	switch {
	case p.spec == "":
		p.spec = operand
	case address.IsValid(operand) && operand != "node":
		p.program = operand
	default:
		return Package{}, false // it would run something that is not the package's
	}
	name, ok := PackageName(p.spec)
	if !ok {
		return Package{}, false
	}
	p.name = name
	p.version = exactVersion(strings.TrimPrefix(p.spec, name+"@"))
	p.args = rest
	return p, true
}

// exactVersion returns "" for a range or a tag. To npm, a version with fewer than three numbers is a range.
func exactVersion(wanted string) string {
	version := strings.TrimPrefix(wanted, "v")
	if !semver.IsValid("v"+version) || strings.Count(version, ".") < 2 {
		return ""
	}
	return version
}
