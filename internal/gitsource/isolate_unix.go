//go:build unix

package gitsource

import (
	"os/exec"
	"syscall"
)

// isolate keeps git and ssh from asking on the terminal, and makes the end of the command that of its helpers too.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
