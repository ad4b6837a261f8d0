package launcher

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mcpctl/mcpctl/state"
)

// A Review lists what is wrong with a launcher's command line. Each field is a sentence, or empty.
type Review struct {
	Floating      string // it may run other code tomorrow
	NotUnderstood string // an npx form that cannot be pinned
	DockerFlags   string
}

// Inspect reviews a launch.
func Inspect(s *state.Stdio) Review {
	args := make([]string, len(s.Args))
	for i, arg := range s.Args {
		args[i] = string(arg)
	}
	program := Program(s.Command)
	after := func(words ...string) bool {
		if len(args) < len(words) || !slices.Equal(args[:len(words)], words) {
			return false
		}
		args = args[len(words):]
		return true
	}
	optedOut := s.PinPackage != nil && !*s.PinPackage
	switch {
	case program == "npx" && Pinned(s) != nil:
	case program == "npx" && optedOut, program == "bunx", program == "pnpx", program == "bun" && after("x"),
		(program == "pnpm" || program == "yarn") && after("dlx"):
		return Review{Floating: floatingNode(args)}
	case !optedOut && (program == "npx" || program == "npm" && (after("exec") || after("x")) || program == "cmd" && after("/c", "npx")):
		return Review{NotUnderstood: `This form of npx runs as written, so its package is not pinned. ` +
			`Write command = "npx" and args = ["-y", "PACKAGE", ...], or accept it with pin_package = false.`}
	case program == "uvx", program == "uv" && after("tool", "run"), program == "pipx" && after("run"):
		return Review{Floating: floatingPython(args)}
	case program == "go" && after("run"):
		return Review{Floating: floatingGo(args)}
	case (program == "docker" || program == "podman") && (after("run") || after("container", "run")):
		return reviewDocker(program, args)
	}
	return Review{}
}

// operand returns the first argument that is not a flag or a flag's value, and the flags before it.
func operand(args []string, takesValue func(flag string) bool) (first string, flags map[string]string) {
	flags = make(map[string]string)
	for i := 0; i < len(args); i++ {
		if !strings.HasPrefix(args[i], "-") {
			return args[i], flags
		}
		flag, value, joined := strings.Cut(args[i], "=")
		if !joined && takesValue(flag) && i+1 < len(args) {
			i++
			value = args[i]
		}
		flags[flag] = value
	}
	return "", flags
}

func oneOf(flags ...string) func(string) bool {
	return func(flag string) bool { return slices.Contains(flags, flag) }
}

var (
	exactVersion = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`@v?\d+\.\d+\.\d+([-+][\w.+-]+)?$`) })
	exactPython  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(==|@)\d[\w.!+]*$`) })
	commit       = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[@#][0-9a-f]{40}\b`) })
)

func floats(written, pinned string) string {
	return fmt.Sprintf("%q may be other code tomorrow. Write %q.", written, pinned)
}

func isLocal(spec string) bool {
	return spec == "" || strings.HasPrefix(spec, ".") || strings.HasPrefix(spec, "/") || commit().MatchString(spec)
}

func floatingNode(args []string) string {
	spec, flags := operand(args, oneOf("-p", "--package", "--registry"))
	spec = cmp.Or(flags["--package"], flags["-p"], spec)
	if isLocal(spec) || exactVersion().MatchString(spec) {
		return ""
	}
	if name, ok := PackageName(spec); ok {
		return floats(spec, name+"@X.Y.Z")
	}
	repository, _, _ := strings.Cut(spec, "#")
	return floats(spec, repository+"#COMMIT")
}

func floatingPython(args []string) string {
	spec, flags := operand(args, oneOf("--from", "--spec", "--with", "-w", "--python", "-p", "--index", "--index-url", "-i",
		"--default-index", "--extra-index-url", "--directory", "--env-file", "--pip-args", "--exclude-newer", "--with-requirements"))
	spec = cmp.Or(flags["--from"], flags["--spec"], spec)
	switch {
	case isLocal(spec) || exactPython().MatchString(spec) && !strings.Contains(spec, "://"):
		return ""
	case strings.Contains(spec, "://"):
		if at := strings.LastIndex(spec, "@"); at > strings.LastIndex(spec, "/") {
			return floats(spec, spec[:at]+"@COMMIT")
		}
		return floats(spec, spec+"@COMMIT")
	}
	return floats(spec, spec[:strings.IndexAny(spec+"@", "@<>=!~")]+"==X.Y.Z")
}

func floatingGo(args []string) string {
	spec, _ := operand(args, oneOf("-C", "-tags", "-ldflags", "-gcflags", "-mod", "-modfile", "-exec"))
	// Without a version, the go.mod of the working folder decides.
	module, _, versioned := strings.Cut(spec, "@")
	if !versioned || isLocal(spec) || exactVersion().MatchString(spec) {
		return ""
	}
	return floats(spec, module+"@vX.Y.Z")
}

func reviewDocker(program string, args []string) (r Review) {
	switches := oneOf("--rm", "--interactive", "--tty", "--detach", "--init", "--privileged", "--read-only", "--quiet",
		"--publish-all", "--no-healthcheck", "--sig-proxy", "--oom-kill-disable", "--use-api-socket")
	isShortSwitch := func(flag string) bool { return strings.Trim(flag[1:], "itdqP") == "" }
	image, flags := operand(args, func(flag string) bool {
		return !switches(flag) && !isShortSwitch(flag) && (len(flag) == 2 || flag[1] == '-')
	})
	if image != "" && !strings.Contains(image, "@sha256:") {
		r.Floating = floats(image, image+"@sha256:DIGEST") + " A tag can be moved."
	}
	var interactive, removed bool
	for flag, value := range flags {
		on := value != "false"
		interactive = interactive || on && (flag == "--interactive" || isShortSwitch(flag) && strings.Contains(flag, "i"))
		removed = removed || on && flag == "--rm"
	}
	var problems []string
	if !interactive {
		problems = append(problems, "Without -i the server gets no input.")
	}
	if !removed {
		problems = append(problems, "Without --rm each start leaves a container behind, with its environment.")
	}
	if problems != nil {
		r.DockerFlags = fmt.Sprintf(`%s Write "%s run -i --rm ...".`, strings.Join(problems, " "), program)
	}
	return r
}
