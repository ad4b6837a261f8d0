package npm

import (
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/mcpctl/mcpctl/internal/model/address"
	"github.com/mcpctl/mcpctl/internal/text/lazy"
	"github.com/mcpctl/mcpctl/state"
)

// A Request is what an npx launch asks for: one package of a registry.
type Request struct {
	Spec    string // name, name@version, name@range or name@tag
	Name    string
	Version string // empty unless the spec names exactly one
	Bin     string // empty for the package's main program
	Args    []state.Template
}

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

// ParseNpx reads the arguments of npx. It understands only the flags that change nothing about what runs.
func ParseNpx(args []state.Template) (r Request, understood bool) {
	for i := 0; i < len(args); i++ {
		arg := string(args[i])
		flag, value, joined := strings.Cut(arg, "=")
		namesPackage := (flag == "-p" || flag == "--package") && r.Spec == ""
		switch {
		case slices.Contains([]string{"-y", "--yes", "-q", "--quiet", "--silent", "--"}, arg):
		case namesPackage && joined:
			r.Spec = value
		case namesPackage && i+1 < len(args):
			i++
			r.Spec = string(args[i])
		case strings.HasPrefix(arg, "-"):
			return Request{}, false
		default:
			return r.withOperand(arg, args[i+1:])
		}
	}
	return Request{}, false
}

// withOperand completes r by npx's first operand: the package or, after --package, one of its programs.
func (r Request) withOperand(operand string, rest []state.Template) (Request, bool) {
	switch {
	case r.Spec == "":
		r.Spec = operand
	case address.IsValid(operand) && operand != "node":
		r.Bin = operand
	default:
		return Request{}, false // it would run something that is not the package's
	}
	name, ok := PackageName(r.Spec)
	if !ok {
		return Request{}, false
	}
	r.Name = name
	r.Version = exactVersion(strings.TrimPrefix(r.Spec, name+"@"))
	r.Args = rest
	return r, true
}

// exactVersion returns "" for a range or a tag. To npm, a version with fewer than three numbers is a range.
func exactVersion(wanted string) string {
	version := strings.TrimPrefix(wanted, "v")
	if !semver.IsValid("v"+version) || strings.Count(version, ".") < 2 {
		return ""
	}
	return version
}
