//go:build linux && (amd64 || arm64)

package stage

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

// Another run of the same server may put a link in place of a folder after that has been judged.
func TestARulesetFollowsNoLink(t *testing.T) {
	abi, err := Probe()
	if err != nil && os.Getenv("MCPCTL_TEST_SANDBOX") != "required" {
		t.Skip(err)
	}
	link := filepath.Join(t.TempDir(), "docs")
	if err := os.Symlink(t.TempDir(), link); err != nil {
		t.Fatal(err)
	}
	if _, err := NewRuleset(abi, []string{link}, nil); !errors.Is(err, unix.ELOOP) {
		t.Errorf("got %v", err)
	}
}
