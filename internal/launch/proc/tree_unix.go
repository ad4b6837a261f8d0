//go:build unix

package proc

import (
	"bytes"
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
type tree struct {
	groups  []int
	threads []string // their folders in /proc, as of the survey
	*guardian
}

func startTree(cmd *exec.Cmd) (*tree, error) {
	// A session of its own also keeps the child from the terminal and its Ctrl-C.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &tree{groups: []int{cmd.Process.Pid}, guardian: guard(cmd.Process.Pid)}, nil
}

// survey finds descendants that left the group, as browsers do. It needs the
// /proc of Linux, and their parents to be alive.
func (t *tree) survey() {
	for queue := []int{t.groups[0]}; len(queue) > 0; queue = queue[1:] {
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*", queue[0]))
		t.threads = append(t.threads, threads...)
		for _, thread := range threads {
			children, _ := os.ReadFile(thread + "/children") // the thread may have ended
			for field := range strings.FieldsSeq(string(children)) {
				pid, _ := strconv.Atoi(field)
				queue = append(queue, pid)
				group, err := syscall.Getpgid(pid)
				if err == nil && group == pid && !slices.Contains(t.groups, group) {
					t.groups = append(t.groups, group)
				}
			}
		}
	}
}

// idle reports whether it is known that no thread is running or waiting for a disk.
func (t *tree) idle() bool {
	return t.threads != nil && !slices.ContainsFunc(t.threads, func(thread string) bool {
		stat, _ := os.ReadFile(thread + "/stat")
		return bytes.Contains(stat, []byte(") R ")) || bytes.Contains(stat, []byte(") D "))
	})
}

func (t *tree) terminate() bool { return t.signal(syscall.SIGTERM) }
func (t *tree) alive() bool     { return t.signal(0) }

func (t *tree) kill() {
	t.signal(syscall.SIGKILL)
	t.dismiss()
}

// signal reports whether anyone was there to get it. An empty group is
// forgotten, because its number may be given out again.
func (t *tree) signal(sig syscall.Signal) bool {
	t.groups = slices.DeleteFunc(t.groups, func(group int) bool { return syscall.Kill(-group, sig) != nil })
	return len(t.groups) > 0
}
