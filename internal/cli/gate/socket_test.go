//go:build unix

package gate

import (
	"bufio"
	"net"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"

	"github.com/mcpctl/mcpctl/internal/cli/dialog"
	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/mcpclient"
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

// Whatever comes back, a call that has been sent and gets no whole reply is reported as one that may have run.
func FuzzAReply(f *testing.F) {
	const seed = `{"Final": true, "Status": 0, "Error": "", "Tools": [{"Name": "t", "Definition": "e30="}]}`
	for i, head := range testdraw.Mutants(seed, 100) {
		f.Add(head, uint16(0))
		f.Add(seed, uint16(i))
	}
	privateTemp(f)
	listener := listen(f)
	remote := Remote{Socket: listener.Addr().String(), Warn: func(string, string) {}}
	f.Fuzz(func(t *testing.T, head string, cut uint16) {
		var host sync.WaitGroup
		defer host.Wait()
		replyOnce := func() {
			conn, err := listener.Accept()
			if err != nil {
				t.Error(err)
				return
			}
			defer conn.Close()
			_, _, _ = readFrame[request](bufio.NewReader(conn))
			_, _ = conn.Write(frameOf(head, `{"content": []}`, cut))
		}

		host.Go(replyOnce)
		if _, err := remote.Tool(t.Context(), "s", "t"); (err == nil) != (cut == 0) && head == seed {
			t.Errorf("less %d bytes: %v", cut, err)
		}
		host.Go(replyOnce)
		result, err := remote.Call(t.Context(), Call{Server: "s", Tool: "t"}, new(dialog.Dialog))
		if cut > 0 && (result != nil || mcpclient.StatusOf(err) != mcpclient.StatusUncertain) {
			t.Errorf("less %d bytes: %+v, %v", cut, result, err)
		}
	})
}
