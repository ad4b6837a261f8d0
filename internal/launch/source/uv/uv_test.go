package uv

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/state"
)

func parse(line string) (Package, bool) {
	launch := &state.Stdio{Command: "uvx"}
	for word := range strings.FieldsSeq(line) {
		launch.Args = append(launch.Args, state.Template(word))
	}
	return Parse(launch, launch.Args)
}

// wantPlain wants a line of a requirements file to be one package of an index: no option, path or address.
func wantPlain(t *testing.T, line string) {
	t.Helper()
	if !regexp.MustCompile(`^[A-Za-z0-9][^\n\r\\/:@#$]*$`).MatchString(line) {
		t.Errorf("uv would be given %q", line)
	}
}

func FuzzALaunchAsksOnlyForPackagesOfAnIndex(f *testing.F) {
	for _, seed := range []string{
		"-q -p 3.12 --with b,c@1.2 --from A_b[x,y]>=1,<2 bin -x", "--prerelease=allow a@latest",
	} {
		for _, line := range testdraw.Mutants(seed, 200) {
			f.Add(line)
		}
	}
	f.Fuzz(func(t *testing.T, line string) {
		p, understood := parse(line)
		if !understood {
			return
		}
		for _, r := range append(p.with, p.from) {
			wantPlain(t, r.String())
		}
		if filepath.Base(p.program) != p.program || p.program == ".." {
			t.Errorf("%q runs %q", line, p.program)
		}
	})
}

func FuzzACheckedTreeIsOnlyPackagesOfAnIndex(f *testing.F) {
	resolution := strings.ReplaceAll(`lock-version = "1.0"
		[[packages]]
		name = "a"
		version = "1.2"
		wheels = [{ upload-time = 2025-01-02T03:04:05Z, hashes = { sha256 = "SUM" } }]
		[[packages]]
		name = "b-c"
		version = "1!2.0+local"
		marker = "python_full_version < '3.11' and (sys_platform == 'win32')"
		wheels = [{ hashes = { sha256 = "SUM" } }, { hashes = { sha256 = "SUM" } }]
	`, "SUM", strings.Repeat("0", 64))
	for _, text := range testdraw.Mutants(resolution, 500) {
		f.Add(text)
	}
	p, _ := parse("a@1.02.0")
	f.Fuzz(func(t *testing.T, text string) {
		lock, err := parsePylock([]byte(text))
		pinned := state.Package{Spec: p.Spec(), Name: "a", Version: "1.2", Python: "3.10", Tree: lock.tree()}
		if err := cmp.Or(err, p.check(pinned)); err != nil {
			if text == resolution {
				t.Error(err)
			}
			return
		}
		for _, d := range pinned.Tree {
			wantPlain(t, pinOf(d))
			if strings.Contains(pinOf(d), "--") || len(d.Hashes) == 0 {
				t.Errorf("%+v passes", d)
			}
		}
	})
}
