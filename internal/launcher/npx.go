// Package launcher understands the commands that fetch a server and run it,
// such as npx, uvx and docker run. It starts nothing.
package launcher

import (
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/mcpctl/mcpctl/internal/model/address"
	"github.com/mcpctl/mcpctl/state"
)

// An Npx is an npx launch of one registry package.
type Npx struct {
	Spec string // name, name@version, name@range or name@tag
	Name string
	Bin  string // empty for the package's main program
	Args []state.Template
}

var registrySpec = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^((?:@[a-zA-Z0-9][\w.-]*/)?[a-zA-Z0-9][\w.-]*)(?:@[\w^~<>=*][\w.^~<>=*|+ -]*)?$`)
})

// PackageName returns the name in a spec, if that is one of a registry package
// and not a path, a URL or a git repository.
func PackageName(spec string) (string, bool) {
	match := registrySpec().FindStringSubmatch(spec)
	if match == nil || strings.HasSuffix(spec, ".tgz") || strings.HasSuffix(spec, ".tar") || strings.HasSuffix(spec, ".tar.gz") {
		return "", false
	}
	return match[1], true
}

// Program returns a command's name without its folder or its Windows extension.
func Program(command string) string {
	name := strings.ToLower(path.Base(strings.ReplaceAll(command, `\`, "/")))
	return strings.TrimSuffix(strings.TrimSuffix(name, ".cmd"), ".exe")
}

// Pinned returns the package that mcpctl pins and runs in place of a launch,
// or nil if the launch runs as it is written.
func Pinned(s *state.Stdio) *Npx {
	if s == nil || s.PinPackage != nil && !*s.PinPackage || Program(s.Command) != "npx" {
		return nil
	}
	n := new(Npx)
	for i := 0; i < len(s.Args); i++ {
		arg := string(s.Args[i])
		flag, value, joined := strings.Cut(arg, "=")
		switch {
		case arg == "-y" || arg == "--yes" || arg == "-q" || arg == "--quiet" || arg == "--silent" || arg == "--":
		case (flag == "-p" || flag == "--package") && n.Spec == "" && joined:
			n.Spec = value
		case (flag == "-p" || flag == "--package") && n.Spec == "" && i+1 < len(s.Args):
			i++
			n.Spec = string(s.Args[i])
		case strings.HasPrefix(arg, "-"):
			return nil
		default:
			if n.Args = s.Args[i+1:]; n.Spec == "" {
				n.Spec = arg
			} else if n.Bin = arg; !address.IsValid(arg) || arg == "node" {
				return nil
			}
			var ok bool
			if n.Name, ok = PackageName(n.Spec); !ok {
				return nil
			}
			return n
		}
	}
	return nil
}

// Exact returns the version if the spec names exactly one, and else "".
func (n *Npx) Exact() string {
	if match := exactVersion().FindString(n.Spec); n.Spec == n.Name+match && match != "" {
		return strings.TrimPrefix(match[1:], "v")
	}
	return ""
}
