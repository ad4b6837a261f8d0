package npm

import (
	"cmp"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/file/paths"
	"github.com/mcpctl/mcpctl/state"
)

// wantInside wants a package to have a folder of its own, and its programs to be in it.
func wantInside(t *testing.T, d state.Dependency) {
	t.Helper()
	folder := folderOf("root", d)
	if !paths.Within(filepath.Dir(folder), filepath.Join("root", modules)) || filepath.Base(folder)[0] == '.' {
		t.Errorf("%+v has the folder %s", d, folder)
	}
	for name, file := range d.Bin {
		if !paths.Within(filepath.Join(folder, file), folder) || filepath.Base(name) != name || name == ".." {
			t.Errorf("%+v has a program elsewhere", d)
		}
	}
}

func TestCheckedPackagesStayInside(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "@s", "/", "/", "..", ".", nested, modules, ".bin", `\`, "C:"})
	text := rapid.Map(rapid.SliceOfN(pieces, 0, 5), func(parts []string) string { return strings.Join(parts, "") })
	passed := 0
	for seed := range 3000 {
		d := state.Dependency{Name: "a", Version: "1.0.0", Integrity: "sha1-" + strings.Repeat("A", 27) + "="}
		name, file := "a", "a"
		*[]*string{&d.Name, &d.Path, &name, &file}[seed%4] = text.Example(seed)
		d.Bin = map[string]string{name: file}
		if problemOf(d, map[string]int{"a": 1}) != "" {
			continue
		}
		passed++
		wantInside(t, d)
	}
	if passed < 100 {
		t.Errorf("only %d passed", passed)
	}
}

func FuzzACheckedTreeStaysInside(f *testing.F) {
	lock := strings.ReplaceAll(`{"packages": {
		"": {"dependencies": {"a": "*"}},
		"node_modules/a": {"version": "1.0.0", "integrity": "SUM", "bin": {"a": "bin/a.js"}, "hasInstallScript": true},
		"node_modules/@s/b": {"name": "c", "version": "2.0.0-rc.1", "integrity": "SUM", "os": "linux", "cpu": ["x64"]},
		"node_modules/@s/b/node_modules/a": {"version": "0.1.0", "integrity": "SUM", "optional": true},
		"node_modules/a/node_modules/d": {"version": "1.0.0", "inBundle": true}
	}}`, "SUM", "sha1-"+strings.Repeat("A", 27)+"=")
	for _, text := range testdraw.Mutants(lock, 500) {
		f.Add(text)
	}
	p, _ := Parse(&state.Stdio{Command: "npx", Args: []state.Template{"a"}})
	f.Fuzz(func(t *testing.T, text string) {
		tree, err := parseTree([]byte(text))
		top := topOf(tree, "a")
		pinned := state.Package{Spec: "a", Name: "a", Version: top.Version, Integrity: top.Integrity, Tree: tree}
		if err := cmp.Or(err, p.check(pinned)); err != nil {
			if text == lock {
				t.Error(err)
			}
			return
		}
		folders := make(map[string]bool)
		for _, d := range tree {
			wantInside(t, d)
			folders[folderOf("root", d)] = true
		}
		if len(folders) != len(tree) {
			t.Errorf("two packages share a folder: %+v", tree)
		}
	})
}
