//go:build unix

package script

import (
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// prepare returns how to pass a signal on to a command that has yet to be started.
func prepare(cmd *exec.Cmd) func(os.Signal) {
	hasTerminal, hearsKeys := terminal()
	if !hasTerminal {
		// In a group of its own, all that it has started gets the signal, and gets it once.
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		return func(signal os.Signal) { _ = syscall.Kill(-cmd.Process.Pid, signal.(syscall.Signal)) }
	}
	// To read the terminal it must stay in our group, where the keys reach it as they reach us.
	return func(signal os.Signal) {
		isKey := signal == syscall.SIGINT || signal == syscall.SIGQUIT
		if !isKey || !hearsKeys {
			_ = cmd.Process.Signal(signal)
		}
	}
}

// terminal reports whether this process has a terminal, and whether it is in the foreground there.
func terminal() (has, hearsKeys bool) {
	tty, err := os.Open("/dev/tty")
	if err != nil {
		return false, false
	}
	defer tty.Close()
	foreground, _ := unix.IoctlGetInt(int(tty.Fd()), unix.TIOCGPGRP)
	return true, foreground == syscall.Getpgrp()
}

// DieOfKey ends this process by SIGINT, if one that it has caught can have come from Ctrl-C. A shell goes on
// with its script or loop after a command that merely exits.
func DieOfKey() {
	if _, hearsKeys := terminal(); hearsKeys {
		signal.Reset(syscall.SIGINT)
		_ = syscall.Kill(os.Getpid(), syscall.SIGINT)
		time.Sleep(100 * time.Millisecond) // another thread may be the one to take it
	}
}

func exitCode(state *os.ProcessState) int {
	const bySignal = 128
	if status := state.Sys().(syscall.WaitStatus); status.Signaled() {
		return bySignal + int(status.Signal())
	}
	return state.ExitCode()
}
