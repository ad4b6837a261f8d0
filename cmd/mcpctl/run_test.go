package main

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
)

func writeFile(t testing.TB, dir, name, content string) {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o666)); err != nil {
		t.Fatal(err)
	}
}

func readFile(t testing.TB, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func mcpctl(t *testing.T, dir string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command("mcpctl", args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	return cmd
}

// run runs mcpctl, which must exit with status, and returns its stdout.
func run(t *testing.T, dir string, status int, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := mcpctl(t, dir, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if cmd.ProcessState.ExitCode() != status {
		t.Fatalf("mcpctl %q: %v, want exit status %d\n%s%s", args, err, status, out, &stderr)
	}
	return string(out)
}

func goCommand(t *testing.T, dir string, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go %q: %v\n%s", args, err, &stderr)
	}
	return string(out)
}

// sharedFiles returns the files that match pattern in the folder that variable names, or skips.
func sharedFiles(t testing.TB, variable, pattern string) []string {
	t.Helper()
	if os.Getenv(variable) == "" {
		t.Skip("set " + variable + " to run this")
	}
	files, _ := filepath.Glob(filepath.Join(os.Getenv(variable), pattern))
	if files == nil {
		t.Fatalf("%s holds no %s", variable, pattern)
	}
	return files
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if !regexp.MustCompile(want).MatchString(got) {
		t.Errorf("got %.600q, want %s", got, want)
	}
}

func waitFor(t *testing.T, what string, condition func() bool) {
	t.Helper()
	if !eventually(condition) {
		t.Fatal("gave up waiting for", what)
	}
}
