package script

import (
	"os"
	"os/exec"
)

// prepare returns how to pass a signal on to a command. The console gives it Ctrl-C as it gives it to us.
func prepare(cmd *exec.Cmd) func(os.Signal) {
	return func(signal os.Signal) {
		if signal != os.Interrupt {
			_ = cmd.Process.Kill()
		}
	}
}

// DieOfKey does nothing here, where a shell does not go by how its command has ended.
func DieOfKey() {}

func exitCode(state *os.ProcessState) int { return state.ExitCode() }
