//go:build linux && (amd64 || arm64)

// Package stage runs the program again, in two roles. The stage confines itself and
// then becomes the server. The warden stays outside, and ends the server's processes.
//
// Both are entered from an init function, so a program needs only to link this package.
package stage

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/mcpctl/mcpctl/internal/launch/proc"
	"github.com/mcpctl/mcpctl/internal/rescue"
)

const (
	// self is the running program, even if its file has since been replaced.
	self = "/proc/self/exe"

	stageRole  = "mcpctl-sandbox-stage"
	wardenRole = "mcpctl-sandbox-warden"

	// envPrefix disguises the server's variables, so that one such as
	// LD_PRELOAD does not act on the stage while it is still unconfined.
	envPrefix = "MCPCTL_CONFINED_"

	// firstFile is the descriptor of the first of a command's Files.
	firstFile = 3

	// exitFailed is the status of a stage that did not execute the server.
	exitFailed = 126
)

func init() {
	if len(os.Args) < 2 || os.Args[1] != stageRole && os.Args[1] != wardenRole {
		return
	}
	// Landlock, seccomp, capabilities and ptrace all belong to one thread.
	runtime.LockOSThread()
	if err := rescue.Call(play); err != nil {
		fmt.Fprintln(os.Stderr, NotStarted, err)
		unix.Exit(exitFailed)
	}
	unix.Exit(0)
}

func play() error {
	if os.Getuid() != os.Geteuid() || os.Getgid() != os.Getegid() {
		return errors.New("this program is set-user-ID or set-group-ID; run a copy that is neither")
	}
	if os.Args[1] == wardenRole {
		return watch()
	}
	o, err := readOrders(os.Args[2:], os.Environ())
	if err != nil {
		return err
	}
	return o.carryOut()
}

// Command returns a command that runs cmd bound by rules and watched by warden.
// The stage sends the listener of its seccomp filter over the Unix socket supervisor.
func Command(cmd proc.Command, rules *Ruleset, warden *Warden, supervisor *os.File) proc.Command {
	staged := proc.Command{Path: self, Dir: cmd.Dir}
	staged.Args = []string{
		stageRole, strconv.Itoa(int(rules.abi)), strconv.Itoa(warden.cmd.Process.Pid),
		strconv.Itoa(firstFile + len(cmd.Files)), cmd.Path,
	}
	staged.Args = append(staged.Args, cmd.Args...)
	for _, variable := range cmd.Env {
		staged.Env = append(staged.Env, envPrefix+variable)
	}
	staged.Files = append(staged.Files, cmd.Files...)
	staged.Files = append(staged.Files, rules.file, warden.tether, supervisor)
	return staged
}

// orders are what [Command] tells the stage.
type orders struct {
	abi       ABI
	wardenPID int
	// These descriptors follow the server's own.
	ruleset, tether, supervisor int
	argv, env                   []string
}

func readOrders(args, environ []string) (orders, error) {
	var numbers [3]int
	if len(args) <= len(numbers) {
		return orders{}, errors.New("the stage is for mcpctl's own use, and was given too few arguments")
	}
	for i := range numbers {
		number, err := strconv.Atoi(args[i])
		if err != nil {
			return orders{}, fmt.Errorf("the stage is for mcpctl's own use: %w", err)
		}
		numbers[i] = number
	}
	o := orders{
		abi: ABI(numbers[0]), wardenPID: numbers[1],
		ruleset: numbers[2], tether: numbers[2] + 1, supervisor: numbers[2] + 2,
		argv: args[len(numbers):],
	}
	for _, disguised := range environ {
		if variable, ok := strings.CutPrefix(disguised, envPrefix); ok {
			o.env = append(o.env, variable)
		}
	}
	return o, nil
}
