package userdir_test

import (
	"os/user"
	"path/filepath"
	"testing"

	"github.com/mcpctl/mcpctl/internal/file/userdir"
)

func TestStateIsFoundWithoutAnEnvironment(t *testing.T) {
	account, err := user.Current()
	if err != nil {
		t.Skip(err)
	}
	t.Setenv("HOME", "")
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	want := filepath.Join(account.HomeDir, ".local", "state", "mcpctl")
	if got, err := userdir.State(nil); got != want {
		t.Errorf("got %q (%v), want %q", got, err, want)
	}
}
