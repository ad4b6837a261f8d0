package source

import (
	"fmt"
	"strings"

	"github.com/mcpctl/mcpctl/internal/launch/source/image"
)

// container pins the image of "docker run" and "podman run", and remarks on their flags.
func container(line commandLine) (Code, bool) {
	args, found := line.after("docker", "podman")
	if !found {
		return Code{}, false
	}
	code := Code{Container: true}
	command, _ := operandAt(args, engineTakesValue)
	start := command
	if start < len(args) && args[start] == "container" {
		start++
	}
	if start == len(args) || args[start] != "run" {
		return code, true
	}
	offset, flags := operandAt(args[start+1:], runTakesValue)
	if problems := dockerProblems(flags); problems != nil {
		code.DockerFlags = fmt.Sprintf(`%s Write "%s run -i --rm ...".`, strings.Join(problems, " "), line.words[0])
	}
	at := start + 1 + offset
	if at == len(args) {
		return code, true
	}

	name := args[at]
	code.Digested = strings.Contains(name, "@sha256:")
	wanted, understood := image.Parse(line.stdio, line.words[0], args[:command], at)
	switch {
	case understood && !line.optsOut():
		code.Package = wanted
	case !code.Digested:
		code.Floating = floats(name, name+"@sha256:DIGEST") + " A tag can be moved."
	}
	return code, true
}

// engineTakesValue is for the flags that come before a command.
func engineTakesValue(flag string) bool {
	return !oneOf("-D", "--debug", "--tls", "--tlsverify", "-r", "--remote", "--syslog", "--transient-store")(flag)
}

// runTakesValue goes by a list of the switches, since most flags take a value.
func runTakesValue(flag string) bool {
	if !strings.HasPrefix(flag, "--") {
		// In a group such as -ie, the first letter that is no switch takes the rest, or else the next argument.
		return len(strings.TrimLeft(flag[1:], shortSwitches)) == 1
	}
	return !oneOf("--", "--rm", "--interactive", "--tty", "--detach", "--init", "--privileged", "--read-only",
		"--quiet", "--publish-all", "--no-healthcheck", "--sig-proxy", "--oom-kill-disable", "--use-api-socket",
		"--disable-content-trust",
		// podman's
		"--replace", "--rmi", "--env-host", "--http-proxy", "--no-hosts", "--no-hostname", "--read-only-tmpfs",
		"--tls-verify", "--unsetenv-all", "--passwd")(flag)
}

const shortSwitches = "itdqP"

// hasShortSwitch looks into a group such as -it.
func hasShortSwitch(flag, letter string) bool {
	group := flag[1:]
	return strings.Contains(strings.TrimSuffix(group, strings.TrimLeft(group, shortSwitches)), letter)
}

// dockerProblems returns a sentence for each flag that a server needs and the launch lacks.
func dockerProblems(flags map[string]string) (problems []string) {
	var interactive, removed bool
	for flag, value := range flags {
		switch {
		case value == "false":
		case flag == "--rm":
			removed = true
		case flag == "--interactive", hasShortSwitch(flag, "i"):
			interactive = true
		}
	}
	if !interactive {
		problems = append(problems, "Without -i the server gets no input.")
	}
	if !removed {
		problems = append(problems, "Without --rm each start leaves a container behind, with its environment.")
	}
	return problems
}
