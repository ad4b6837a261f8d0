package npm

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/state"
)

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

func FuzzAShimIsTwoLines(f *testing.F) {
	for _, line := range testdraw.Mutants("#!/usr/bin/env -S node\r--x \v y\r", 60) {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, firstLine string) {
		shim := batchShim(firstLine, `..\a\a.js`)
		if strings.Count(shim, "\r") != 2 || strings.Count(shim, "\n") != 2 || !strings.HasSuffix(shim, "a.js\" %*\r\n") {
			t.Errorf("got %q", shim)
		}
	})
}
