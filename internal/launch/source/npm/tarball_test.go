package npm

import (
	"archive/tar"
	"bytes"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/file/paths"
)

// unpacked unpacks empty entries into dir/in/p, and returns all but the folders that dir then holds.
func unpacked(t *testing.T, dir string, headers ...tar.Header) (files []string, err error) {
	t.Helper()
	var tarball bytes.Buffer
	archive := tar.NewWriter(&tarball)
	for _, header := range headers {
		if err := archive.WriteHeader(&header); err != nil {
			return nil, err
		}
	}
	unpackErr := unpack(&tarball, filepath.Join(dir, "in", "p"))
	walkErr := filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil || info.IsDir() {
			return err
		}
		if info.Mode()&^fs.ModePerm != 0 {
			t.Errorf("%s has the mode %v", path, info.Mode())
		}
		files = append(files, filepath.ToSlash(path[len(dir)+1:]))
		return nil
	})
	return files, errors.Join(unpackErr, walkErr)
}

func TestUnpackStaysInItsFolder(t *testing.T) {
	dir := t.TempDir()
	got, err := unpacked(t, dir, []tar.Header{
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
	}...)
	if want := []string{"in/p/b.js", "in/p/lib/a.js", "in/p/link/through"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

// An entry of any kind comes first, and then a file that would be written through it if it were a link.
func FuzzUnpack(f *testing.F) {
	for _, name := range testdraw.Mutants("package/a/../b/./../c", 40) {
		for _, kind := range []byte{tar.TypeReg, tar.TypeSymlink, tar.TypeLink} {
			f.Add(name, kind, int64(0o6755))
		}
	}
	f.Fuzz(func(t *testing.T, name string, kind byte, mode int64) {
		if strings.Count(name, "..") > 2 {
			return // so that even a faulty unpack stays in the test's own folder
		}
		first := tar.Header{Name: name, Typeflag: kind, Mode: mode, Linkname: ".."}
		files, _ := unpacked(t, t.TempDir(), first, tar.Header{Name: name + "/through"})
		for _, file := range files {
			if !paths.Within(file, "in/p") {
				t.Errorf("%s was written", file)
			}
		}
	})
}
