//go:build unix

package limit

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/file/paths"
	"github.com/mcpctl/mcpctl/state"
)

// project makes a folder with every kind of link, in a home folder.
func project(t testing.TB) Place {
	t.Helper()
	home := paths.Real(t.TempDir())
	dir := filepath.Join(home, "p")
	for _, name := range []string{"p/src/sub", "p/src2", "p/secret", "notes"} {
		if err := os.MkdirAll(filepath.Join(home, name), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	for link, target := range map[string]string{
		"p/src/out": "../secret", "p/src/in": "sub", "p/src/abs": dir + "/secret", "p/src/dangling": "../secret/new",
		"p/src/loop": "loop", "p/back": "src/sub", "p/docs": "secret", "shortcut": "notes",
	} {
		if err := os.Symlink(target, filepath.Join(home, link)); err != nil {
			t.Fatal(err)
		}
	}
	return Place{Dir: dir, Project: dir, Cwd: dir, Home: home}
}

// sentPath returns "" for a refusal.
func sentPath(t fataler, place Place, root state.Template, path string) string {
	l := state.Limit{Bounds: []state.Bound{{Under: []state.Template{root}}}}
	sent := apply(t, "n", l, place, string(exact.Object(exact.String(path).Named("n")).Raw))
	return exact.Text(exact.Lookup([]byte(sent), "n"))
}

func TestUnder(t *testing.T) {
	place := project(t)
	for _, c := range [][3]string{
		{"src", "src", "p/src"},
		{"src", "./src//a/../new.txt", "p/src/new.txt"},
		{"src", place.Dir + "/src/a", "p/src/a"},
		{"src", "src/in/a", "p/src/sub/a"},
		{"src", "back/a", "p/src/sub/a"},
		{"src", "back/../a", "p/src/a"},
		{"src", "src/a b%20c:d", "p/src/a b%20c:d"},
		{"${path:cwd}/src", "src/a", "p/src/a"},
		{"~/notes", "../notes/a", "notes/a"},
		{"~/shortcut", "../notes/a", "notes/a"},
		{"docs", "docs/a", ""}, // the root is a link that a branch could have made
	} {
		want := c[2]
		if want != "" {
			want = filepath.Join(place.Home, want)
		}
		if got := sentPath(t, place, state.Template(c[0]), c[1]); got != want {
			t.Errorf("under(%q) sends %q for %q, want %q", c[0], got, c[1], want)
		}
	}
	for _, path := range []string{
		"", ".", "src2/a", "src/../secret", "src/out/a", "src/abs", "src/dangling", "src/loop", "src/out/../src2",
		"src/missing/../out/a", "/etc/passwd", "~/p/src/a", "file:../src/a", "file:///etc/passwd", "src/a\x00", "src/.. ",
		`src/out"`, "src/%2e%2e/secret", "src/..%2Fsecret", "src/" + strings.Repeat("a/", 3000),
	} {
		if got := sentPath(t, place, "src", path); got != "" {
			t.Errorf("%q is sent as %q", path, got)
		}
	}
}

func TestUnderAsText(t *testing.T) {
	for _, c := range [][3]string{
		{"docs", "docs/a/", "docs/a/"},
		{"docs", "docs/link/../a", "docs/a"},
		{"/data", "/data/a", "/data/a"},
		{".", "a", "a"},
		{".", "../a", ""},
		{".", "/a", ""},
		{".", "c:/a", ""},
		{"/data", "data/a", ""},
		{"docs", "docs2/a", ""},
		{"docs", `docs/..\a`, ""},
		{"docs", "docs/%2E%2E/a", ""},
	} {
		if got := sentPath(t, Place{}, state.Template(c[0]), c[1]); got != c[2] {
			t.Errorf("under(%q) sends %q for %q, want %q", c[0], got, c[1], c[2])
		}
	}
}

// The kernel is the judge: a file is made through the path as it is written, and then looked for.
func TestUnderAgreesWithTheFileSystem(t *testing.T) {
	place := project(t)
	parts := []string{"src", "src", "sub", "src2", "secret", "out", "in", "abs", "back", "loop", "..", ".", "", "p"}
	made := 0
	testdraw.Check(t, 3000, func(t *rapid.T) {
		steps := rapid.SliceOfN(rapid.SampledFrom(parts), 0, 4).Draw(t, "steps")
		path := strings.Join(append([]string{"src"}, steps...), "/") + "/" + testdraw.OneOf(t, "new", "dangling")
		folder, err := filepath.EvalSymlinks(place.Dir + "/" + path[:strings.LastIndex(path, "/")])
		if err != nil || !paths.Within(folder, place.Home) {
			return // nothing is made outside the test's folder
		}
		sent := sentPath(t, place, "src", path)
		if err := os.WriteFile(place.Dir+"/"+path, nil, 0o666); err != nil {
			t.Fatal(err)
		}
		want, err := filepath.EvalSymlinks(place.Dir + "/" + path)
		if err != nil {
			t.Fatal(err)
		}
		_ = os.Remove(want)
		made++
		if !strings.HasPrefix(want, place.Dir+"/src/") {
			want = ""
		}
		if sent != want {
			t.Fatalf("%s is sent as %q, want %q", path, sent, want)
		}
	})
	if made < 500 {
		t.Errorf("only %d paths could be tried", made)
	}
}

func FuzzAPermittedPathStaysInItsFolder(f *testing.F) {
	for _, seed := range []string{"src / in / .. / out / .. / sub / a", `src / %2e%2e \ .. / back / c: / ~`} {
		for _, text := range testdraw.Mutants(seed, 100) {
			f.Add(strings.ReplaceAll(text, " ", ""))
		}
	}
	place := project(f)
	f.Fuzz(func(t *testing.T, path string) {
		for _, c := range []struct {
			place  Place
			folder string
		}{{place, place.Dir + "/src/"}, {Place{}, "src/"}} {
			sent := sentPath(t, c.place, "src", path)
			if sent == "" {
				continue
			}
			if goesUp(sent) && c.place.Dir == "" || !strings.HasPrefix(filepath.Clean(sent)+"/", c.folder) {
				t.Errorf("%q is sent as %q", path, sent)
			}
		}
	})
}
