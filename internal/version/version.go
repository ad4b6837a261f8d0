// Package version tells which release of mcpctl this is.
package version

import (
	"runtime/debug"
	"strings"
)

const module = "github.com/mcpctl/mcpctl"

// stamp is set by the linker in a release build.
var stamp string

// String returns the release, the module version that Go recorded, or "dev".
func String() string {
	if stamp != "" {
		return stamp
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if v, tagged := strings.CutPrefix(m.Version, "v"); m.Path == module && tagged {
				return v
			}
		}
	}
	return "dev"
}
