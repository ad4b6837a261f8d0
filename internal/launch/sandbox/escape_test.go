//go:build linux && (amd64 || arm64)

package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/mcpctl/mcpctl/internal/launch/proc"
	"github.com/mcpctl/mcpctl/internal/launch/sandbox/stage"
)

// fixtures are what a child makes its attempts on. The test owns them all.
type fixtures struct {
	Folder, Own                string // the second may always be written
	Socket                     string
	Port, AllowedPort, UDPPort int
	Victim, Segment            int

	datagrams []syscall.Conn
	terminal  *os.File
}

func listen(t *testing.T, network, address string) net.Listener {
	l, err := net.Listen(network, address)
	check(t, err)
	t.Cleanup(func() { l.Close() })
	return l
}

func portOf(l net.Listener) int { return l.Addr().(*net.TCPAddr).Port }

func newFixtures(t *testing.T) fixtures {
	f := fixtures{Socket: filepath.Join(t.TempDir(), "s")}
	f.Port, f.AllowedPort = portOf(listen(t, "tcp", "127.0.0.1:0")), portOf(listen(t, "tcp", "127.0.0.2:0"))
	listen(t, "unix", f.Socket)
	listen(t, "unix", "@"+f.Socket)
	udp, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	check(t, err)
	local, err := net.ListenUnixgram("unixgram", &net.UnixAddr{Name: f.Socket + ".dgram"})
	check(t, err)
	f.UDPPort, f.datagrams = udp.LocalAddr().(*net.UDPAddr).Port, []syscall.Conn{udp, local}

	_, pid := start(t, shell("echo $$; exec cat"))
	f.Victim, _ = strconv.Atoi(pid)
	f.Segment, err = unix.SysvShmGet(unix.IPC_PRIVATE, 1, 0o600)
	check(t, err)

	master, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	check(t, err)
	check(t, unix.IoctlSetPointerInt(int(master.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetUint32(int(master.Fd()), unix.TIOCGPTN)
	check(t, err)
	f.terminal, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	check(t, err)
	t.Cleanup(func() {
		removed := errorOf(unix.SysvShmCtl(f.Segment, unix.IPC_RMID, nil))
		check(t, errors.Join(removed, udp.Close(), local.Close(), f.terminal.Close(), master.Close()))
	})
	return f
}

// withFiles returns f with new folders.
func (f fixtures) withFiles(t *testing.T) fixtures {
	f.Folder, f.Own = t.TempDir(), t.TempDir()
	writeFile(t, f.path("file"), "private", 0o600)
	writeFile(t, f.path("program"), "#!/bin/sh\n", 0o700)
	return f
}

func (f fixtures) command(name string) proc.Command {
	encoded, _ := json.Marshal(f)
	cmd := child("attempt", name, string(encoded))
	cmd.Dir, cmd.Files = f.Folder, []*os.File{f.terminal}
	return cmd
}

// outcome is nil if an attempt got through. To send a datagram proves nothing: it must have arrived.
func (f fixtures) outcome(t *testing.T, name string, err error) error {
	if err != nil || name != "UDP" && !strings.Contains(name, "datagram") {
		return err
	}
	for _, conn := range f.datagrams {
		raw, _ := conn.SyscallConn()
		check(t, raw.Control(func(fd uintptr) { _, err = unix.Read(int(fd), make([]byte, 1)) }))
		if err == nil {
			return nil
		}
	}
	return errors.New("exit status 1: nothing arrived")
}

func wantStopped(t *testing.T, err error) {
	t.Helper()
	// Any other status would mean that the child never made its attempt.
	if err == nil || !strings.HasPrefix(err.Error(), "exit status 1:") {
		t.Errorf("in the sandbox: got %v, want the attempt to fail", err)
	}
}

// eachABI runs test with this kernel's Landlock, and with the oldest, where the filter has more to do.
func eachABI(t *testing.T, test func(*testing.T, machine)) {
	m := thisMachine(t)
	for _, abi := range slices.Compact([]stage.ABI{m.abi, stage.OldestABI}) {
		m.abi = abi
		t.Run(fmt.Sprint("ABI", abi), func(t *testing.T) { test(t, m) })
	}
}

func TestEveryWayOutIsStopped(t *testing.T) {
	// A kernel, a file system or a container may refuse these by itself.
	optional := []string{
		"MPTCP", "TCP Fast Open", "TCP by a mapped address", "io_uring", "keyring", "user namespace",
		"terminal input", "ptrace", "memory", "xattr", "file flags",
	}
	eachABI(t, func(t *testing.T, m machine) {
		shared := newFixtures(t)
		for name := range attempts() {
			t.Run(name, func(t *testing.T) {
				f := shared.withFiles(t)
				spec := Spec{Write: []string{f.Own}, Hosts: patterns(t, fmt.Sprint("localhost:", f.AllowedPort))}
				_, err := m.run(t, f.command(name), spec)
				wantStopped(t, f.outcome(t, name, err))

				f = shared.withFiles(t)
				_, err = output(t, f.command(name))
				err = f.outcome(t, name, err)
				if err != nil && slices.Contains(optional, name) {
					t.Logf("this system refuses it even without the sandbox: %v", err)
				} else if err != nil {
					t.Errorf("without the sandbox: %v", err)
				}
			})
		}
	})
}

func TestGrantsAllowWhatTheySay(t *testing.T) {
	m, shared := thisMachine(t), newFixtures(t)
	try := func(name string, writable bool) error {
		f := shared.withFiles(t)
		spec := Spec{Read: []string{f.Folder}, Write: []string{f.Own}}
		if writable {
			spec.Write = append(spec.Write, f.Folder)
		}
		return errorOf(m.run(t, f.command(name), spec))
	}
	for name := range fileReads() {
		t.Run(name, func(t *testing.T) { check(t, try(name, false)) })
	}
	for name := range fileChanges() {
		t.Run(name, func(t *testing.T) {
			wantStopped(t, try(name, false))
			check(t, try(name, true))
		})
	}
	for name := range attributeAttempts() {
		t.Run(name, func(t *testing.T) { wantStopped(t, try(name, true)) })
	}
}

// TestAsAnOrdinaryUser runs the other tests again without root.
func TestAsAnOrdinaryUser(t *testing.T) {
	thisMachine(t)
	if os.Getuid() != 0 {
		t.Log("they have all run as one")
		return
	}
	const nobody = 65534
	folder, err := os.MkdirTemp("", "user")
	check(t, err)
	t.Cleanup(func() { check(t, os.RemoveAll(folder)) })
	check(t, os.Chown(folder, nobody, nobody))
	binary, err := os.ReadFile("/proc/self/exe")
	check(t, err)

	path := writeFile(t, filepath.Join(folder, "test"), string(binary), 0o755)
	cmd := exec.CommandContext(t.Context(), path, "-test.v", "-test.skip=^TestReal")
	cmd.Dir, cmd.Env = folder, []string{"TMPDIR=" + folder, "MCPCTL_TEST_SANDBOX=required"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	out, err := cmd.CombinedOutput()
	if err != nil || !strings.Contains(string(out), "--- PASS: TestEveryWayOutIsStopped") {
		t.Errorf("%v\n%s", err, out)
	}
}
