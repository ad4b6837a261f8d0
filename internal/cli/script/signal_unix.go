//go:build unix

package script

import (
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// prepare returns how to pass a signal on to a command that has yet to be started.
func prepare(cmd *exec.Cmd) func(os.Signal) {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		// In a group of its own, all that it has started gets the signal, and gets it once.
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		return func(signal os.Signal) { _ = syscall.Kill(-cmd.Process.Pid, signal.(syscall.Signal)) }
	}
	defer terminal.Close()
	// To read the terminal it must stay in our group, where the keys reach it as they reach us.
	foreground, _ := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	hearsKeys := foreground == syscall.Getpgrp()
	return func(signal os.Signal) {
		isKey := signal == syscall.SIGINT || signal == syscall.SIGQUIT
		if !isKey || !hearsKeys {
			_ = cmd.Process.Signal(signal)
		}
	}
}

func exitCode(state *os.ProcessState) int {
	const bySignal = 128
	if status := state.Sys().(syscall.WaitStatus); status.Signaled() {
		return bySignal + int(status.Signal())
	}
	return state.ExitCode()
}
