// Package version tells which release of mcpctl this is.
package version

import (
	"runtime/debug"
	"strings"
	"sync"
)

const module = "github.com/mcpctl/mcpctl"

// stamp is set by the linker in a release build.
var stamp string

// String returns the release, the module version that Go recorded, or "dev".
func String() string { return release() }

// Reading the build info parses all of it, and the gateway asks with every answer.
var release = sync.OnceValue(func() string {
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
})
