package gateway

import (
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcpctl/mcpctl/internal/gateway/identity"
	"github.com/mcpctl/mcpctl/internal/workspace"
	"github.com/mcpctl/mcpctl/mcpclient"
	"github.com/mcpctl/mcpctl/state"
)

// serving returns a gateway for one tool, s_t, whose server cannot be started.
func serving(t *testing.T, expires state.Date, log io.Writer) *Gateway {
	t.Helper()
	policy := state.Policy{Timeout: state.Duration(time.Second), MaxOutput: 1000, Expires: expires}
	lock := &state.Lock{Servers: map[string]*state.Server{"s": {
		Launch:   state.Launch{Stdio: &state.Stdio{Command: "./missing"}},
		Catalog:  state.Catalog{Tools: map[string]state.Definition{"t": []byte(`{"name":"t"}`)}},
		Policies: map[string]state.Policy{"t": policy},
	}}}
	location := workspace.Location{Lock: filepath.Join(t.TempDir(), "lock.json")}
	if err := os.WriteFile(location.Lock, lock.Encode(), 0o600); err != nil {
		t.Fatal(err)
	}
	files, err := location.Follow(t.Context(), workspace.Everything, nil, mcpclient.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = files.Client.Close() })
	g, err := New(t.Context(), files, Options{Log: slog.New(slog.NewTextHandler(log, nil))})
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func TestAToolLeavesTheListWhenItExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		g := serving(t, state.DateOf(time.Now()), &log)
		time.Sleep(24*time.Hour - time.Second) // the fake clock starts at midnight
		before := len(g.current(t.Context()).Tools)
		time.Sleep(time.Second)
		if after := len(g.current(t.Context()).Tools); before != 1 || after != 0 || !strings.Contains(log.String(), "s/t expired") {
			t.Errorf("%d tools before midnight, and %d after\n%s", before, after, &log)
		}
	})
}

func TestAStreamEndsWithItsToken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "tokens")
		token, line, _ := identity.NewToken(identity.Identity{Name: "alice"})
		write := func(text string) {
			if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		write(line)
		file, err := identity.OpenFile(path, slog.New(slog.DiscardHandler), func() {})
		if err != nil {
			t.Fatal(err)
		}
		stream, stop := (&door{callers: file}).whileValid(t.Context(), token)
		defer stop()
		time.Sleep(time.Minute + time.Second)
		before := stream.Err()
		write("")
		time.Sleep(keepAlive)
		if before != nil || stream.Err() == nil {
			t.Errorf("the stream had %v before the revocation, and %v after", before, stream.Err())
		}
	})
}
