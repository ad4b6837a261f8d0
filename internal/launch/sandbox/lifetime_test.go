//go:build linux && (amd64 || arm64)

package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/mcpctl/mcpctl/internal/launch/proc"
)

// watch returns a function that reports whether a running process ends within a time.
func watch(t *testing.T, pid string) (endsWithin func(time.Duration) bool) {
	number, err := strconv.Atoi(pid)
	check(t, err)
	fd, err := unix.PidfdOpen(number, 0)
	check(t, err)
	t.Cleanup(func() {
		_ = unix.PidfdSendSignal(fd, unix.SIGKILL, nil, 0)
		_ = unix.Close(fd)
	})
	return func(wait time.Duration) bool {
		for {
			n, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, int(wait.Milliseconds()))
			if !errors.Is(err, unix.EINTR) {
				return n == 1
			}
		}
	}
}

func TestDetachedDescendantsEnd(t *testing.T) {
	m := thisMachine(t)
	t.Run("not without the sandbox", func(t *testing.T) {
		p, orphan := start(t, child("detach"))
		ends := watch(t, orphan)
		p.Stop()
		if ends(0) {
			t.Error("the orphan did not get away, so the other cases prove nothing")
		}
	})
	t.Run("with the server", func(t *testing.T) {
		confined, _ := m.wrap(t, child("detach"), Spec{})
		p, orphan := start(t, confined)
		ends := watch(t, orphan)
		check(t, p.Stdin.Close())
		if !ends(patience) {
			t.Error("the orphan outlived the server")
		}
	})
	t.Run("at cleanup", func(t *testing.T) {
		confined, cleanup := m.wrap(t, child("detach"), Spec{})
		_, orphan := start(t, confined)
		ends := watch(t, orphan)
		cleanup()
		if !ends(patience) {
			t.Error("the orphan outlived the sandbox")
		}
	})
	t.Run("when mcpctl is killed", func(t *testing.T) {
		cmd := child("host", t.TempDir())
		cmd.Env = []string{"TMPDIR=" + t.TempDir()}
		_, line := start(t, cmd)
		host, orphan, _ := strings.Cut(line, " ")
		ends := watch(t, orphan)
		pid, err := strconv.Atoi(host)
		check(t, err)
		check(t, unix.Kill(pid, unix.SIGKILL))
		if !ends(patience) {
			t.Error("the orphan outlived mcpctl")
		}
	})
}

// hostSandbox plays mcpctl, with a server that does not notice the end of its input.
func hostSandbox(home string) error {
	self := child().Path
	cmd := shell(`"$SELF" ` + childFlag + ` detach </dev/null; exec sleep 60`)
	cmd.Env = append(cmd.Env, "SELF="+self)
	confined, cleanup, err := Confine(cmd, Spec{Home: home, Code: []string{self}})
	if err != nil {
		return err
	}
	defer cleanup()
	p, err := proc.Start(confined)
	if err != nil {
		return err
	}
	defer p.Stop()
	var orphan int
	if _, err := fmt.Fscan(p.Stdout, &orphan); err != nil {
		return err
	}
	fmt.Println(os.Getpid(), orphan)
	return drain(os.Stdin)
}

func TestTheStatusIsTheServers(t *testing.T) {
	m := thisMachine(t)
	for script, want := range map[string]string{"exit 7": "exit status 7", "kill -TERM $$": "signal: terminated"} {
		_, err := m.run(t, shell(script), Spec{})
		if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.Error() != want {
			t.Errorf("%s: got %v, want %s", script, err, want)
		}
	}
}

func TestAServerManagesItsOwnProcesses(t *testing.T) {
	eachABI(t, func(t *testing.T, m machine) {
		out, err := m.run(t, shell(`sleep 60 & renice -n 5 -p $! >/dev/null; prlimit --pid $! --core=0
			kill $!; wait $! || echo $?
			timeout 0.01 sleep 60 || echo $?`), Spec{})
		check(t, err)
		if want := fmt.Sprint(128+int(syscall.SIGTERM), "\n", 124); out != want {
			t.Errorf("got %q, want %q", out, want)
		}
	})
}

func TestAStoppedServerStaysStopped(t *testing.T) {
	confined, _ := thisMachine(t).wrap(t, shell("echo $$; exec cat"), Spec{})
	p, line := start(t, confined)
	pid, err := strconv.Atoi(line)
	check(t, err)
	answersWithin := func(wait time.Duration) bool {
		check(t, p.Stdout.SetReadDeadline(time.Now().Add(wait)))
		return errorOf(p.Stdout.Read(make([]byte, 1))) == nil
	}
	check(t, unix.Kill(pid, unix.SIGSTOP))
	check(t, errorOf(p.Stdin.WriteString("x")))
	if answersWithin(50 * time.Millisecond) {
		t.Error("it ran on after SIGSTOP")
	}
	check(t, unix.Kill(pid, unix.SIGCONT))
	if !answersWithin(patience) {
		t.Error("it did not go on after SIGCONT")
	}
}

func TestCleanupLeavesNothing(t *testing.T) {
	m, temp, home := thisMachine(t), t.TempDir(), t.TempDir()
	secret := newSecret(t)
	m.api(t, secret.Value)
	t.Setenv("TMPDIR", temp)
	count := func() [2]int {
		descriptors, err := os.ReadDir("/proc/self/fd")
		check(t, err)
		return [2]int{runtime.NumGoroutine(), len(descriptors)}
	}
	before := count()

	spec := Spec{Home: home, Hosts: secret.Hosts, Secrets: []Secret{secret}}
	_, neverStarted := m.wrap(t, shell("true"), spec)
	neverStarted()
	check(t, errorOf(m.run(t, shell(`mkdir -p $TMPDIR/a/b; chmod 0 $TMPDIR/a/b $TMPDIR/a $TMPDIR`), spec)))
	check(t, errorOf(m.run(t, child("get", "https://example.com/"), spec)))
	if _, _, err := m.confine(shell("true"), Spec{Home: home, Read: []string{"relative"}}); err == nil {
		t.Error("a relative path was granted")
	}

	// The fixture's own side of each connection takes a moment to end.
	deadline := time.Now().Add(patience)
	for count()[0] > before[0] || count()[1] > before[1] {
		if time.Now().After(deadline) {
			t.Fatalf("goroutines and descriptors: %v, and before %v", count(), before)
		}
		runtime.Gosched()
	}
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("left in the temporary folder: %v", left)
	}
	if _, err := unix.Wait4(-1, nil, unix.WNOHANG, nil); !errors.Is(err, unix.ECHILD) {
		t.Errorf("a child is left: %v", err)
	}
}

func TestAFailedStepNeverRunsTheServer(t *testing.T) {
	m := thisMachine(t)
	null, err := os.Open(os.DevNull)
	check(t, err)
	defer null.Close()
	// Each of the stage's descriptors in turn is spoilt.
	for i, want := range []string{"Landlock", "warden", "supervisor"} {
		confined, _ := m.wrap(t, shell("echo ran"), Spec{})
		confined.Files[i] = null
		out, err := output(t, confined)
		said := fmt.Sprint(err)
		if out != "" || !strings.HasPrefix(said, "exit status 126") || !strings.Contains(said, want) {
			t.Errorf("got %q and %v, want only an error about %s", out, err, want)
		}
	}
}
