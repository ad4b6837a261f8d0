package source

import (
	"fmt"
	"strings"
)

// image remarks on docker and podman.
func image(line commandLine) (Code, bool) {
	if _, found := line.after("docker", "podman"); !found {
		return Code{}, false
	}
	code := Code{Container: true}
	args, runs := line.after("docker run", "docker container run", "podman run", "podman container run")
	if !runs {
		return code, true
	}
	name, flags := operand(args, dockerTakesValue)
	code.Digested = strings.Contains(name, "@sha256:")
	if name != "" && !code.Digested {
		code.Floating = floats(name, name+"@sha256:DIGEST") + " A tag can be moved."
	}
	if problems := dockerProblems(flags); problems != nil {
		code.DockerFlags = fmt.Sprintf(`%s Write "%s run -i --rm ...".`, strings.Join(problems, " "), line.words[0])
	}
	return code, true
}

// dockerTakesValue goes by a list of the switches, since most of docker's flags take a value.
func dockerTakesValue(flag string) bool {
	isSwitch := oneOf("--rm", "--interactive", "--tty", "--detach", "--init", "--privileged", "--read-only",
		"--quiet", "--publish-all", "--no-healthcheck", "--sig-proxy", "--oom-kill-disable", "--use-api-socket")
	// A short flag that is longer than two characters has its value joined to it.
	return !isSwitch(flag) && !isShortSwitches(flag) && (len(flag) == 2 || flag[1] == '-')
}

// isShortSwitches recognises a group such as -it.
func isShortSwitches(flag string) bool { return strings.Trim(flag[1:], "itdqP") == "" }

// dockerProblems returns a sentence for each flag that a server needs and the launch lacks.
func dockerProblems(flags map[string]string) (problems []string) {
	var interactive, removed bool
	for flag, value := range flags {
		switch {
		case value == "false":
		case flag == "--rm":
			removed = true
		case flag == "--interactive", isShortSwitches(flag) && strings.Contains(flag, "i"):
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
