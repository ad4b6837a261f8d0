package source

import (
	"cmp"
	"strings"

	"github.com/mcpctl/mcpctl/internal/launch/source/npm"
)

// node pins the usual forms of npx, and remarks on the other ways to run a package from npm.
func node(line commandLine) (Code, bool) {
	args, isNpx := line.after("npx")
	if isNpx && line.optsOut() {
		return Code{Floating: floatingNode(args)}, true
	}
	if wanted, understood := npm.Parse(line.stdio); isNpx && understood {
		return Code{Package: wanted}, true
	}
	if _, found := line.after("npx", "npm exec", "npm x", "cmd /c npx"); found && !line.optsOut() {
		return Code{NotUnderstood: `This form of npx runs as written, so its package is not pinned. ` +
			`Write command = "npx" and args = ["-y", "PACKAGE", ...], or accept it with pin_package = false.`}, true
	}
	if args, found := line.after("bunx", "bun x", "pnpx", "pnpm dlx", "yarn dlx"); found {
		return Code{Floating: floatingNode(args)}, true
	}
	return Code{}, false
}

// floatingNode returns the remark on a launch that runs as written, or "" if its package cannot move.
func floatingNode(args []string) string {
	spec, flags := operand(args, oneOf("-p", "--package", "--registry"))
	spec = cmp.Or(flags["--package"], flags["-p"], spec)
	if staysPut(spec) || exactVersion().MatchString(spec) {
		return ""
	}
	if name, ok := npm.PackageName(spec); ok {
		return floats(spec, name+"@X.Y.Z")
	}
	repository, _, _ := strings.Cut(spec, "#")
	return floats(spec, repository+"#COMMIT")
}
