package main

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// openTerminal returns the two ends of a new terminal.
func openTerminal(t *testing.T) (keyboard, terminal *os.File) {
	t.Helper()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	must(err)
	must(unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetUint32(int(keyboard.Fd()), unix.TIOCGPTN)
	must(err)
	terminal, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	must(err)
	t.Cleanup(func() { _, _ = keyboard.Close(), terminal.Close() })
	return keyboard, terminal
}

// Bash stops a script only if the command that it was waiting for has died of the signal.
func TestCtrlCIsPassedOnToTheShell(t *testing.T) {
	for line, want := range map[string]string{
		`mcpctl call s hang`:                                        "signal: interrupt",
		`mcpctl exec mcpctl call s hang`:                            "signal: interrupt",
		`mcpctl exec sh -c 'trap "exit 3" INT; mcpctl call s hang'`: "exit status 3",
	} {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			dir := lockedUpstream(t)
			keyboard, terminal := openTerminal(t)
			cmd := exec.CommandContext(t.Context(), "sh", "-c", "exec "+line)
			cmd.Dir, cmd.Stdin = dir, terminal
			cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			if !eventually(logged(t, dir, "tools/call hang")) {
				t.Fatal("the call was not made")
			}
			fmt.Fprint(keyboard, "\x03")
			expect(t, fmt.Sprint(cmd.Wait()), want)
		})
	}
}
