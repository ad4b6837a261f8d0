package npm

import (
	"archive/tar"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcpctl/mcpctl/internal/file/paths"
	"github.com/mcpctl/mcpctl/state"
)

func TestUnpackStaysInItsFolder(t *testing.T) {
	dir := t.TempDir()
	var tarball bytes.Buffer
	archive := tar.NewWriter(&tarball)
	for _, header := range []tar.Header{
		{Name: "package/lib/a.js"},
		{Name: "other/b.js", Mode: 0o6755},
		{Name: "package/../escaped"},
		{Name: "package/lib/../../../escaped"},
		{Name: "package/" + filepath.ToSlash(dir) + "/escaped"},
		{Name: "package/link", Typeflag: tar.TypeSymlink, Linkname: dir},
		{Name: "package/link/through"},
		{Name: "package/hard", Typeflag: tar.TypeLink, Linkname: "../outside"},
		{Name: "package/pipe", Typeflag: tar.TypeFifo},
		{Name: "top"},
	} {
		if err := archive.WriteHeader(&header); err != nil {
			t.Fatal(err)
		}
	}
	if err := unpack(&tarball, filepath.Join(dir, "in", "p")); err != nil {
		t.Fatal(err)
	}
	var got []string
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, _ error) error {
		if info, _ := entry.Info(); !entry.IsDir() {
			got = append(got, name)
			if info.Mode()&^fs.ModePerm != 0 {
				t.Errorf("%s has the mode %v", name, info.Mode())
			}
		}
		return nil
	})
	if want := []string{"in/p/b.js", "in/p/lib/a.js", "in/p/link/through"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// Whatever a lock says, a package that passes the check has a folder of its own, and its programs are in it.
func TestCheckedPackagesStayInside(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "@s", "/", "/", "..", ".", nested, modules, ".bin", `\`, "C:"})
	text := rapid.Map(rapid.SliceOfN(pieces, 0, 5), func(parts []string) string { return strings.Join(parts, "") })
	root, passed := t.TempDir(), 0
	for seed := range 3000 {
		d := state.Dependency{Name: "a", Version: "1.0.0", Integrity: "sha1-" + strings.Repeat("A", 27) + "="}
		name, file := "a", "a"
		*[]*string{&d.Name, &d.Path, &name, &file}[seed%4] = text.Example(seed)
		d.Bin = map[string]string{name: file}
		if problemOf(d, map[string]int{"a": 1}) != "" {
			continue
		}
		passed++
		folder := folderOf(root, d)
		isOwn := paths.Within(filepath.Dir(folder), filepath.Join(root, modules)) && filepath.Base(folder)[0] != '.'
		if !isOwn || !paths.Within(filepath.Join(folder, file), folder) || filepath.Base(name) != name || name == ".." {
			t.Errorf("%+v passes", d)
		}
	}
	if passed < 100 {
		t.Errorf("only %d passed", passed)
	}
}

func TestSelectFor(t *testing.T) {
	tree := []state.Dependency{
		{Name: "any"},
		{Name: "linux", Optional: true, OS: []string{"linux"}, CPU: []string{"x64", "arm64"}},
		{Name: "mac", Optional: true, OS: []string{"darwin"}},
		{Name: "below", Optional: true, Path: "mac/node_modules/below"},
		{Name: "macro"},
		{Name: "unix", OS: []string{"!win32"}},
	}
	for platform, want := range map[string]string{
		"linux x64": "any linux macro unix", "linux s390x": "any macro unix", "darwin arm64": "any mac below macro unix",
		"win32 x64": "",
	} {
		system, processor, _ := strings.Cut(platform, " ")
		selected, err := selectFor(tree, system, processor)
		var got []string
		for _, d := range selected {
			got = append(got, d.Name)
		}
		if strings.Join(got, " ") != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %q, %v; want %q", platform, got, err, want)
		}
	}
}

// A mirror that has only SHA-1 sums has replaced nothing.
func TestIntegrityLike(t *testing.T) {
	var r release
	r.Dist.Integrity, r.Dist.Shasum = "sha256-a sha512-b", "00ff"
	for pinned, want := range map[string]string{"sha512-x": "sha512-b", "sha1-x": "sha1-AP8=", "sha384-x": ""} {
		if got := r.integrityLike(pinned); got != want {
			t.Errorf("%s: got %q, want %q", pinned, got, want)
		}
	}
}

func TestMakeRunnable(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.js")
	if err := os.WriteFile(path, []byte("#!/usr/bin/env -S node --x\r\ncode\r\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	firstLine, err := makeRunnable(path)
	if got, _ := os.ReadFile(path); err != nil || string(got) != "#!/usr/bin/env -S node --x\ncode\r\n" {
		t.Errorf("got %q, %v", got, err)
	}
	if got := batchShim(firstLine, `..\a\a.js`); !strings.HasSuffix(got, "@node --x \"%~dp0..\\a\\a.js\" %*\r\n") {
		t.Errorf("got %q", got)
	}
}
