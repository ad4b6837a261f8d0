package source

import (
	"cmp"
	"strings"
)

var exactPython = lazily(`(==|@)\d[\w.!+]*$`)

// python remarks on uvx and pipx.
func python(line commandLine) (Code, bool) {
	args, found := line.after("uvx", "uv tool run", "pipx run")
	if !found {
		return Code{}, false
	}
	spec, flags := operand(args, oneOf(
		"--from", "--spec", "--with", "-w", "--with-requirements", "--python", "-p", "--directory", "--env-file",
		"--index", "--index-url", "-i", "--default-index", "--extra-index-url", "--pip-args", "--exclude-newer"))
	return Code{Floating: floatingPython(cmp.Or(flags["--from"], flags["--spec"], spec))}, true
}

// floatingPython returns the remark on a requirement, or "" if it names one release or one commit.
func floatingPython(spec string) string {
	isURL := strings.Contains(spec, "://")
	switch {
	case staysPut(spec), !isURL && exactPython().MatchString(spec):
		return ""
	case isURL:
		repository := spec
		if at := strings.LastIndex(spec, "@"); at > strings.LastIndex(spec, "/") {
			repository = spec[:at]
		}
		return floats(spec, repository+"@COMMIT")
	}
	name := spec
	if end := strings.IndexAny(spec, "@<>=!~"); end >= 0 {
		name = spec[:end]
	}
	return floats(spec, name+"==X.Y.Z")
}
