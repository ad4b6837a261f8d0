package sandbox

import (
	"errors"
	"os"
	"os/signal"
	"runtime"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/mcpctl/mcpctl/internal/rescue"
)

// Python and shells install their handlers without SA_RESTART, and do not expect chmod or socket to be interrupted.
func TestASignalDoesNotInterruptAHeldCall(t *testing.T) {
	cmd := child()
	cmd.Args, cmd.Env = []string{"-test.run=^" + t.Name() + "$"}, []string{"CONFINED=yes"}
	if os.Getenv("CONFINED") == "" {
		if out, err := thisMachine(t).run(t, cmd, Spec{}); err != nil {
			t.Errorf("%v: %s", err, out)
		}
		return
	}

	check(t, unix.Prctl(unix.PR_SET_DUMPABLE, 1, 0, 0, 0)) // or the supervisor could not read its memory
	handleWithoutRestart(t, unix.SIGUSR1)
	runtime.LockOSThread()
	thread := unix.Gettid()
	rescue.Go(func() error {
		for t.Context().Err() == nil {
			_ = unix.Tgkill(os.Getpid(), thread, unix.SIGUSR1)
			time.Sleep(50 * time.Microsecond)
		}
		return nil
	})
	for range 2000 {
		check(t, unix.Chmod(os.Getenv("HOME"), 0o700))
	}

	// Other calls are interrupted as ever.
	var pipe [2]int
	check(t, unix.Pipe(pipe[:]))
	if _, err := unix.Read(pipe[0], make([]byte, 1)); !errors.Is(err, unix.EINTR) {
		t.Errorf("reading an empty pipe: got %v", err)
	}
}

func handleWithoutRestart(t *testing.T, number unix.Signal) {
	const restart, maskSize = 0x10000000, 8
	signal.Notify(make(chan os.Signal, 1), number)
	var action struct{ handler, flags, restorer, mask uint64 }
	_, _, got := unix.Syscall6(unix.SYS_RT_SIGACTION, uintptr(number), 0, uintptr(unsafe.Pointer(&action)),
		maskSize, 0, 0)
	action.flags &^= restart
	_, _, set := unix.Syscall6(unix.SYS_RT_SIGACTION, uintptr(number), uintptr(unsafe.Pointer(&action)), 0,
		maskSize, 0, 0)
	if got != 0 || set != 0 {
		t.Fatal(got, set)
	}
}
