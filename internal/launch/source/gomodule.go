package source

import "strings"

// goModule remarks on "go run".
func goModule(line commandLine) (Code, bool) {
	args, found := line.after("go run")
	if !found {
		return Code{}, false
	}
	spec, _ := operand(args, oneOf("-C", "-tags", "-ldflags", "-gcflags", "-mod", "-modfile", "-exec"))
	// Without a version, the go.mod of the working folder decides.
	module, _, versioned := strings.Cut(spec, "@")
	if !versioned || staysPut(spec) || exactVersion().MatchString(spec) {
		return Code{}, true
	}
	return Code{Floating: floats(spec, module+"@vX.Y.Z")}, true
}
