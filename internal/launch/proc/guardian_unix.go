//go:build unix

package proc

import (
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"syscall"
	"time"
)

// guardianScript stops the process group $1 once its own input ends, which only our death brings about.
// Each line of that input says how many tenths of a second the group then has to exit by itself.
const guardianScript = `
await() {
	while [ "$2" -gt 0 ]; do
		kill -s 0 -- "-$1" || exit 0
		sleep 0.1
		set -- "$1" $(($2 - 1))
	done
}
grace=2
while read -r line; do grace=$line; done
await "$1" "$grace"
kill -s TERM -- "-$1"
await "$1" 5
kill -s KILL -- "-$1"
`

// A guardian is a shell that outlives us just long enough to stop a child, should we be killed.
// The kernel's own signal on a parent's death would reach no grandchild, and leave no time to save.
type guardian struct {
	cmd   *exec.Cmd
	input io.Writer
}

// guard returns nil on a system without a shell. That is a minimal container, whose processes end with its first.
func guard(group int) *guardian {
	cmd := exec.Command("/bin/sh", "-c", guardianScript, "mcpctl-guardian", strconv.Itoa(group))
	cmd.Dir = "/"
	cmd.Env = []string{"PATH=/usr/bin:/bin"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // what kills us may kill our whole group
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil
	}
	if err := cmd.Start(); err != nil {
		return nil
	}
	return &guardian{cmd, input}
}

func (g *guardian) allow(grace time.Duration) {
	if g != nil {
		fmt.Fprintln(g.input, 1+grace.Milliseconds()/100)
	}
}

func (g *guardian) dismiss() {
	if g != nil {
		_ = g.cmd.Process.Kill()
		_ = g.cmd.Wait()
	}
}
