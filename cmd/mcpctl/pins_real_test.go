//go:build real && linux

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestRealPins runs the real npm and uv against a registry on loopback. The scripts for npm run with the one
// on PATH, and again with that of each folder in MCPCTL_TEST_NPMS. [npm11] holds from that version on.
func TestRealPins(t *testing.T) {
	needSandbox(t)
	others, runtimes := os.Getenv("MCPCTL_TEST_NPMS"), os.Getenv("MCPCTL_TEST_RUNTIMES")
	if others == "" || runtimes == "" {
		t.Fatal("set MCPCTL_TEST_NPMS and MCPCTL_TEST_RUNTIMES, as .ci/run does")
	}
	if ranOnLoopbackAlone(t) {
		return
	}
	own, err := exec.LookPath("npm")
	if err != nil {
		t.Fatal(err)
	}
	for _, bin := range append([]string{filepath.Dir(own)}, filepath.SplitList(others)...) {
		version, err := exec.Command(filepath.Join(bin, "npm"), "--version").Output()
		if err != nil {
			t.Fatal(err)
		}
		major, _, _ := strings.Cut(string(version), ".")
		t.Run("npm"+major, func(t *testing.T) {
			p := pinsParams("testdata/pins_npm", bin)
			p.Condition = func(name string) (bool, error) { return "npm"+major >= name, nil }
			testscript.Run(t, p)
		})
	}
	t.Run("uv", func(t *testing.T) { testscript.Run(t, pinsParams("testdata/pins_uv", filepath.Join(runtimes, "bin"))) })
}

// pinsParams puts bin first on PATH, and the files that the scripts share in $WORK/src.
func pinsParams(dir, bin string) testscript.Params {
	p := withRegistry(params(dir))
	setup := p.Setup
	p.Setup = func(env *testscript.Env) error {
		env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
		env.Setenv("PROJECT", absolute("../.."))
		if err := os.CopyFS(filepath.Join(env.WorkDir, "src"), os.DirFS(filepath.Join(dir, "src"))); err != nil {
			return err
		}
		return setup(env)
	}
	p.Cmds["api"] = api
	return p
}
