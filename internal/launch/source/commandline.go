package source

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/text/lazy"
	"github.com/mcpctl/mcpctl/state"
)

// A commandLine is a launch as its launcher would read it.
type commandLine struct {
	stdio *state.Stdio
	words []string // the program's name, and then its arguments
}

func newCommandLine(s *state.Stdio) commandLine {
	words := []string{ProgramName(s.Command)}
	for _, arg := range s.Args {
		words = append(words, string(arg))
	}
	return commandLine{s, words}
}

// ProgramName returns a command's name without its folder or its Windows extension.
func ProgramName(command string) string {
	name := strings.ToLower(path.Base(strings.ReplaceAll(command, `\`, "/")))
	return strings.TrimSuffix(strings.TrimSuffix(name, ".cmd"), ".exe")
}

// after returns the arguments that follow one of the launchers, such as "uv tool run".
func (c commandLine) after(launchers ...string) (args []string, found bool) {
	for _, launcher := range launchers {
		start := strings.Fields(launcher)
		if len(c.words) >= len(start) && slices.Equal(c.words[:len(start)], start) {
			return c.words[len(start):], true
		}
	}
	return nil, false
}

// optsOut reports whether the launch says pin_package = false.
func (c commandLine) optsOut() bool { return c.stdio.PinPackage != nil && !*c.stdio.PinPackage }

// operand returns the first argument that is not a flag or a flag's value, and the flags before it.
func operand(args []string, takesValue func(flag string) bool) (first string, flags map[string]string) {
	at, flags := operandAt(args, takesValue)
	if at == len(args) {
		return "", flags
	}
	return args[at], flags
}

// operandAt returns len(args) if there is no operand.
func operandAt(args []string, takesValue func(flag string) bool) (at int, flags map[string]string) {
	flags = make(map[string]string)
	for ; at < len(args) && strings.HasPrefix(args[at], "-"); at++ {
		flag, value, joined := strings.Cut(args[at], "=")
		if !joined && takesValue(flag) && at+1 < len(args) {
			at++
			value = args[at]
		}
		flags[flag] = value
	}
	return at, flags
}

func oneOf(flags ...string) func(string) bool {
	return func(flag string) bool { return slices.Contains(flags, flag) }
}

var (
	exactVersion = lazy.Regexp(`@v?\d+\.\d+\.\d+([-+][\w.+-]+)?$`)
	commit       = lazy.Regexp(`[@#][0-9a-f]{40}\b`)
)

// staysPut reports whether a spec is a path or a commit, which no registry can move.
func staysPut(spec string) bool {
	return spec == "" || strings.HasPrefix(spec, ".") || strings.HasPrefix(spec, "/") || commit().MatchString(spec)
}

// floats words the remark on a spec that can move, and suggests one that cannot.
func floats(written, pinned string) string {
	return fmt.Sprintf("%q may be other code tomorrow. Write %q.", written, pinned)
}
