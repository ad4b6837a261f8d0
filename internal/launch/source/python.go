package source

import (
	"cmp"
	"strings"

	"github.com/mcpctl/mcpctl/internal/launch/source/uv"
	"github.com/mcpctl/mcpctl/internal/text/lazy"
)

var exactPython = lazy.Regexp(`(==|@)\d[\w.!+]*$`)

// python pins the usual forms of uvx, and remarks on the others and on pipx.
func python(line commandLine) (Code, bool) {
	args, found := line.after("uvx", "uv tool run", "pipx run")
	if !found {
		return Code{}, false
	}
	pins := line.words[0] != "pipx" && !line.optsOut()
	if wanted, understood := uv.Parse(line.stdio, line.stdio.Args[len(line.stdio.Args)-len(args):]); pins && understood {
		return Code{Package: wanted}, true
	}
	spec, flags := operand(args, oneOf(
		"--from", "--spec", "--with", "-w", "--with-requirements", "--python", "-p", "--directory", "--env-file",
		"--index", "--index-url", "-i", "--default-index", "--extra-index-url", "--pip-args", "--exclude-newer"))
	code := Code{Floating: floatingPython(cmp.Or(flags["--from"], flags["--spec"], spec))}
	if pins {
		code.NotUnderstood = `This form of uvx runs as written, so its packages are not pinned. ` +
			`Write args = ["PACKAGE", ...] or ["--from", "PACKAGE", "PROGRAM", ...], or accept it with pin_package = false.`
	}
	return code, true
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
