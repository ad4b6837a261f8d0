//go:build linux && (amd64 || arm64)

package stage

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/mcpctl/mcpctl/internal/launch/sandbox/filter"
	"github.com/mcpctl/mcpctl/internal/rescue"
)

// A Warden is a process that traces the server and all that the server starts, for the sake of
// PTRACE_O_EXITKILL: when a tracer ends, the kernel kills its tracees, however they have
// detached. The warden ends when the server does, when mcpctl does, or when it is stopped.
// It never sends a signal of its own, and the server's system calls do not stop for it.
type Warden struct {
	cmd    *exec.Cmd
	tether *os.File // the stage's end of a socket to the warden
}

// StartWarden starts a warden, which waits for one stage. The caller must call [Warden.Stop].
func StartWarden() (*Warden, error) {
	wardens, tether, err := SocketPair()
	if err != nil {
		return nil, fmt.Errorf("making a socket for the sandbox's warden: %w", err)
	}
	defer wardens.Close()

	cmd := &exec.Cmd{
		Path: self, Args: []string{self, wardenRole}, Dir: "/",
		Env:         []string{}, // nil would mean ours
		ExtraFiles:  []*os.File{wardens},
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	// Nothing is written to this pipe, which cmd keeps open. Its end tells the warden that we have died.
	_, err = cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("starting the sandbox's warden: %w", err), tether.Close())
	}
	return &Warden{cmd: cmd, tether: tether}, nil
}

// Stop ends the warden. When it returns, every process of the server has been sent SIGKILL.
func (w *Warden) Stop() {
	_ = w.cmd.Process.Kill() // it may have ended with the server
	_ = w.cmd.Wait()
	_ = w.tether.Close()
}

// watch is the life of the warden.
func watch() error {
	awaitParent := func() error {
		_, err := io.Copy(io.Discard, os.Stdin)
		return err
	}
	rescue.Then(awaitParent, func(error) { unix.Exit(0) })

	server, err := receiveNumber(firstFile)
	if err != nil {
		return err
	}
	// Landlock's rule for the server's own folder in /proc lasts only while the kernel keeps that folder cached.
	own, err := os.Open("/proc/" + strconv.Itoa(server))
	if err != nil {
		return err
	}
	defer own.Close()

	const options = unix.PTRACE_O_EXITKILL |
		unix.PTRACE_O_TRACEFORK | unix.PTRACE_O_TRACEVFORK | unix.PTRACE_O_TRACECLONE
	errno := ptrace(unix.PTRACE_SEIZE, server, options)
	if err := sendNumber(firstFile, int(errno)); err != nil {
		return err
	}
	return follow(server)
}

// follow lets every tracee carry on as if it were not traced, until the server ends.
func follow(server int) error {
	held := filter.Held()
	var status unix.WaitStatus
	for {
		thread, err := unix.Wait4(-1, &status, unix.WALL, nil)
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return err
		case status.Stopped():
			resume(thread, status, held)
		case thread == server:
			return nil
		}
	}
}

// resume ends a stop in the way that ptrace(2) prescribes for its kind. It can fail only if the thread was killed.
func resume(thread int, status unix.WaitStatus, held []uint32) {
	event, signal := int(status>>16), status.StopSignal()
	switch {
	case event == 0: // a signal is on its way
		restartIfHeld(thread, held)
		_ = ptrace(unix.PTRACE_CONT, thread, uintptr(signal))
	case event == unix.PTRACE_EVENT_STOP && signal != unix.SIGTRAP: // job control: stay stopped until SIGCONT
		_ = ptrace(unix.PTRACE_LISTEN, thread, 0)
	default: // a new thread or process, or its parent
		_ = ptrace(unix.PTRACE_CONT, thread, 0)
	}
}

func ptrace(request uintptr, thread int, data uintptr) unix.Errno {
	_, _, errno := unix.Syscall6(unix.SYS_PTRACE, request, uintptr(thread), 0, data, 0, 0)
	return errno
}
