//go:build real && linux

package main

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// mirror returns the URL of an npm registry on loopback that offers the packages that are installed in modules.
func mirror(t *testing.T, modules string) string {
	t.Helper()
	root := filepath.Dir(modules)
	var lock struct {
		Packages map[string]struct{ Name string } // only an alias has a name
	}
	if err := json.Unmarshal([]byte(readFile(t, root, "package-lock.json")), &lock); err != nil {
		t.Fatal(err)
	}
	folders := make(map[string][]string)
	tarballs := make(map[string]func() ([]byte, error))
	for folder, entry := range lock.Packages {
		if i := strings.LastIndex(folder, "node_modules/"); i >= 0 {
			name := cmp.Or(entry.Name, strings.TrimPrefix(folder[i:], "node_modules/"))
			folders[name] = append(folders[name], folder)
			tarballs[folder] = sync.OnceValues(func() ([]byte, error) { return pack(filepath.Join(root, folder)) })
		}
	}

	// index lists each version of a package. The latest is the one at the top.
	index := func(origin, name string) ([]byte, error) {
		versions, times, tags := map[string]any{}, map[string]string{}, map[string]string{}
		for _, folder := range folders[name] {
			var manifest map[string]any
			text, readErr := os.ReadFile(filepath.Join(root, folder, "package.json"))
			tarball, packErr := tarballs[folder]()
			if err := errors.Join(readErr, packErr, json.Unmarshal(text, &manifest)); err != nil {
				return nil, err
			}
			sum := sha512.Sum512(tarball)
			manifest["dist"] = map[string]string{
				"tarball": origin + "/" + folder, "integrity": "sha512-" + base64.StdEncoding.EncodeToString(sum[:]),
			}
			version := manifest["version"].(string)
			versions[version], times[version] = manifest, "2026-01-01T00:00:00Z"
			if folder == "node_modules/"+name {
				tags["latest"] = version
			}
		}
		return json.Marshal(map[string]any{"name": name, "versions": versions, "time": times, "dist-tags": tags})
	}

	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := strings.TrimPrefix(r.URL.Path, "/")
		content, err := []byte(nil), fs.ErrNotExist
		if tarball, found := tarballs[name]; found {
			content, err = tarball()
		} else if folders[name] != nil {
			content, err = index("http://"+r.Host, name)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusNotFound)
			return
		}
		_, _ = w.Write(content)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// pack makes an installed package's tarball again, without its dependencies.
func pack(folder string) ([]byte, error) {
	var tarball bytes.Buffer
	zipped, _ := gzip.NewWriterLevel(&tarball, gzip.BestSpeed)
	archive := tar.NewWriter(zipped)
	files := os.DirFS(folder)
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if name == "node_modules" {
			return fs.SkipDir
		}
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, readErr := fs.ReadFile(files, name)
		headerErr := archive.WriteHeader(&tar.Header{Name: path.Join("package", name), Mode: 0o755, Size: int64(len(content))})
		_, writeErr := archive.Write(content)
		return errors.Join(readErr, headerErr, writeErr)
	})
	err = errors.Join(err, archive.Close(), zipped.Close())
	return tarball.Bytes(), err
}
