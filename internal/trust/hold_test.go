package trust_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/internal/trust"
	"github.com/mcpctl/mcpctl/state"
)

// branchOf returns the base of a branch that adds files to a repository which has only lock.
func branchOf(t *testing.T, lock *state.Lock, added []string, trusted ...string) *trust.Base {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	dir := t.TempDir()
	git := func(args ...string) {
		t.Helper()
		cmd := exec.Command("git", append([]string{"-c", "user.name=t", "-c", "user.email=t@example.com"}, args...)...)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", args[0], err, out)
		}
	}
	add := func(name string, content []byte) {
		t.Helper()
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, content, 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	git("init")
	add(state.FileName, lock.Encode())
	git("add", ".")
	git("commit", "--message=base")
	for _, name := range added {
		add(name, nil)
	}
	git("add", ".")

	base, err := trust.LoadBase(t.Context(), trust.BaseOptions{
		Operand: "HEAD", Trusted: trusted, LockPath: filepath.Join(dir, state.FileName), Dir: dir,
	})
	if err != nil {
		t.Fatal(err)
	}
	return base
}

func TestAHoldNamesTheSameFileEachTime(t *testing.T) {
	s := &state.Server{
		Launch: state.Launch{Stdio: &state.Stdio{
			Command: "node", Args: []state.Template{"src", "${env:TOKEN}"}, PinFiles: []string{"main.js"},
		}},
		Pins: state.Pins{Files: map[string]string{"main.js": "sha256:" + strings.Repeat("0", 64)}},
	}
	var added []string
	for i := range 100 {
		added = append(added, fmt.Sprintf("src/%02d.js", i))
	}
	base := branchOf(t, &state.Lock{Servers: map[string]*state.Server{"s": s}}, added)
	if got := fmt.Sprint(base.Judge("s", &s.Launch, s.Pins).Err()); !strings.Contains(got, `is given "src/00.js"`) {
		t.Errorf("got %s", got)
	}
}

func TestStaleDigestsAreMentionedOnce(t *testing.T) {
	base := branchOf(t, new(state.Lock), nil, "s@first", "s@second")
	got := fmt.Sprint(base.Judge("s", &state.Launch{Stdio: &state.Stdio{Command: "x"}}, state.Pins{}).Err())
	if strings.Count(got, "is not the current one") != 1 {
		t.Errorf("got %s", got)
	}
}
