//go:build real

package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// wineScripts are those of testdata/script that run under Wine. They need neither git nor a shell. usage has the demo.
var wineScripts = []string{
	"windows", "usage", "oauth", "http", "batch", "saved_plan", "pin_files", "shutdown", "format1",
	"as_people_save_them", "promise1_nothing_missed", "promise2_nothing_made_up", "promise3_what_was_read",
	"promise4_fail_closed", "promise5_one_gate", "promise6_at_most_once", "promise7_secrets",
	"promise8_text_stays_text",
}

// TestWine runs the Windows build. It is evidence about our code for Windows, and not a run on Windows.
func TestWine(t *testing.T) {
	if ranOnLoopbackAlone(t) {
		return
	}
	w := newWine(t)
	t.Run("scripts", func(t *testing.T) {
		out := w.test(t, ".", "^TestScripts$/^("+strings.Join(wineScripts, "|")+")$")
		for _, script := range wineScripts {
			if !strings.Contains(out, "--- PASS: TestScripts/"+script+" ") {
				t.Errorf("%s did not pass", script)
			}
		}
	})
	t.Run("locks", func(t *testing.T) { w.test(t, "../../internal/file/atomicfile", "^TestLock") })
}

// A wine is a new Windows installation.
type wine struct{ env []string }

func newWine(t *testing.T) wine {
	dir := t.TempDir()
	prefix := filepath.Join(dir, "prefix")
	// The overrides keep it from offering to download .NET and a browser, and from adding menu entries.
	w := wine{[]string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "LANG=C.UTF-8",
		"WINEPREFIX=" + prefix, "WINEDEBUG=-all", "WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe=",
	}}
	if err := os.Mkdir(prefix, 0o700); err != nil {
		t.Fatal(err)
	}
	w.run(t, dir, "wineserver", "--persistent=300")
	t.Cleanup(func() {
		w.run(t, dir, "wineserver", "--kill") // only this prefix's
		w.run(t, dir, "wineserver", "--wait")
	})
	w.run(t, dir, "wine", "wineboot", "--init")

	// Go takes its random numbers from a library that Wine 8 lacks. An older function does the same.
	writeFile(t, dir, "prng.def", "LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
	library := filepath.Join(prefix, "drive_c", "windows", "system32", "bcryptprimitives.dll")
	w.run(t, dir, "x86_64-w64-mingw32-ld", "--shared", "--entry=0", "-o", library, "prng.def")
	return w
}

// run writes to a file: Wine's services would hold a pipe open.
func (w wine) run(t *testing.T, dir string, argv ...string) string {
	t.Helper()
	log, err := os.CreateTemp("", "wine-")
	if err != nil {
		t.Fatal(err)
	}
	defer os.Remove(log.Name())
	defer log.Close()
	ctx, cancel := context.WithTimeout(context.Background(), 4*time.Minute) // it also runs in a cleanup
	defer cancel()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, w.env, log, log
	if err := cmd.Run(); err != nil {
		t.Fatalf("%q: %v\n%s", argv, err, readFile(t, log.Name()))
	}
	return readFile(t, log.Name())
}

// test builds the tests of a package for Windows, and runs those that match.
func (w wine) test(t *testing.T, dir, pattern string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "test.exe")
	build := exec.CommandContext(t.Context(), "go", "test", "-c", "-tags=wine", "-ldflags=-checklinkname=0", "-o", program)
	build.Dir, build.Env = dir, append(os.Environ(), "GOOS=windows", "GOARCH=amd64", "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	out := w.run(t, dir, "wine", program, "-test.v", "-test.run="+pattern)
	if !strings.Contains(out, "--- PASS") {
		t.Errorf("no test ran:\n%s", out)
	}
	return out
}
