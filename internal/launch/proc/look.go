package proc

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// LookPath is [exec.LookPath] for a program that a package manager may have installed. On Windows, npm writes
// two launchers for a program named tool.js: tool.js, for a Unix shell, and tool.js.cmd. Only the second can run.
func LookPath(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil || runtime.GOOS != "windows" {
		return path, err
	}
	runnable := []string{".exe", ".com", ".cmd", ".bat"}
	if slices.Contains(runnable, strings.ToLower(filepath.Ext(path))) {
		return path, nil
	}
	return exec.LookPath(path + ".cmd")
}
