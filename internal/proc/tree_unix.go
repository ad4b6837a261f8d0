//go:build unix

package proc

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// A tree is the child's process group, and the groups that its descendants made.
type tree struct{ groups []int }

func startTree(cmd *exec.Cmd) (*tree, error) {
	// A session of its own also keeps the child from the terminal and its Ctrl-C.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &tree{groups: []int{cmd.Process.Pid}}, nil
}

// survey finds descendants that left the group, as browsers do. It needs the
// /proc of Linux, and their parents to be alive.
func (t *tree) survey() {
	for queue := []int{t.groups[0]}; len(queue) > 0; queue = queue[1:] {
		lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", queue[0]))
		for _, list := range lists {
			children, _ := os.ReadFile(list) // the thread may have ended
			for field := range strings.FieldsSeq(string(children)) {
				pid, _ := strconv.Atoi(field)
				queue = append(queue, pid)
				if group, err := syscall.Getpgid(pid); err == nil && group == pid && !slices.Contains(t.groups, group) {
					t.groups = append(t.groups, group)
				}
			}
		}
	}
}

func (t *tree) terminate() bool { return t.signal(syscall.SIGTERM) }
func (t *tree) alive() bool     { return t.signal(0) }
func (t *tree) kill()           { t.signal(syscall.SIGKILL) }

// signal reports whether anyone was there to get it. An empty group is
// forgotten, because its number may be given out again.
func (t *tree) signal(sig syscall.Signal) bool {
	t.groups = slices.DeleteFunc(t.groups, func(group int) bool { return syscall.Kill(-group, sig) != nil })
	return len(t.groups) > 0
}
