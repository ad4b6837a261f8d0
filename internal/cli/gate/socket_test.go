//go:build unix

package gate

import (
	"net"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

// privateTemp gives the test a temporary folder with a path that is short enough for a socket.
func privateTemp(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp("/tmp", "gate-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	t.Setenv("TMPDIR", dir)
	return dir
}

func listen(t testing.TB) net.Listener {
	t.Helper()
	listener, remove, err := Listen()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = listener.Close()
		remove()
	})
	return listener
}

func TestOnlyWhatAKilledExecLeftIsRemoved(t *testing.T) {
	temp := privateTemp(t)
	plant := func(folder string, names ...string) string {
		dir := filepath.Join(temp, folder)
		if err := os.Mkdir(dir, 0o700); err != nil {
			t.Fatal(err)
		}
		for _, name := range names {
			if err := os.WriteFile(filepath.Join(dir, name), nil, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		return dir
	}
	running := listen(t).Addr().String()
	killed := plant("mcpctl-exec-killed", "gate", "lock")
	starting := plant("mcpctl-exec-starting", "lock")
	other := plant("other", "gate", "lock")
	if err := os.Symlink(other, filepath.Join(temp, "mcpctl-exec-link")); err != nil {
		t.Fatal(err)
	}
	// To open a pipe in the usual way would be to wait for ever.
	if err := syscall.Mkfifo(filepath.Join(plant("mcpctl-exec-pipe", "gate"), "lock"), 0o600); err != nil {
		t.Fatal(err)
	}

	listen(t)
	if _, err := os.Stat(killed); err == nil {
		t.Errorf("%s is still there", killed)
	}
	for _, kept := range []string{running, filepath.Join(starting, "lock"), filepath.Join(other, "gate")} {
		if _, err := os.Stat(kept); err != nil {
			t.Error(err)
		}
	}
}
