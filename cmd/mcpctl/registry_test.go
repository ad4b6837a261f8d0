//go:build real

package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// registry starts an npm registry on loopback, and makes it the user's.
// It serves the files that publish writes.
func registry(ts *testscript.TestScript, _ bool, _ []string) {
	dir := ts.MkAbs(".registry")
	ts.Check(os.Mkdir(dir, 0o777))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		content, err := os.ReadFile(filepath.Join(dir, filepath.Base(r.URL.Path)))
		if err != nil {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Cache-Control", "max-age=300") // as the public one does
		_, _ = w.Write(content)
	}))
	ts.Defer(server.Close)
	ts.Setenv("REGISTRY", server.URL)
	ts.Check(os.WriteFile(filepath.Join(ts.Getenv("HOME"), ".npmrc"), []byte("registry="+server.URL+"\n"), 0o666))
}

// publish DIR VERSION adds the package in DIR to the registry as the latest, with VERSION in place of that word.
func publish(ts *testscript.TestScript, _ bool, args []string) {
	name, version, dir := filepath.Base(args[0]), args[1], filepath.Join(ts.Getenv("WORK"), ".registry")
	content := func(file string) string {
		return strings.ReplaceAll(ts.ReadFile(filepath.Join(args[0], file)), "VERSION", version)
	}

	var tarball bytes.Buffer
	zipped := gzip.NewWriter(&tarball)
	archive := tar.NewWriter(zipped)
	for _, file := range []string{"package.json", "index.js"} {
		ts.Check(archive.WriteHeader(&tar.Header{Name: "package/" + file, Mode: 0o755, Size: int64(len(content(file)))}))
		fmt.Fprint(archive, content(file))
	}
	ts.Check(archive.Close())
	ts.Check(zipped.Close())
	sum := sha512.Sum512(tarball.Bytes())
	file := fmt.Sprintf("%s-%x.tgz", name, sum[:4])
	ts.Check(os.WriteFile(filepath.Join(dir, file), tarball.Bytes(), 0o666))

	index := struct {
		Name     string                     `json:"name"`
		Tags     map[string]string          `json:"dist-tags"`
		Versions map[string]json.RawMessage `json:"versions"`
		Time     map[string]time.Time       `json:"time"`
	}{name, map[string]string{}, map[string]json.RawMessage{}, map[string]time.Time{}}
	if old, err := os.ReadFile(filepath.Join(dir, name)); err == nil {
		ts.Check(json.Unmarshal(old, &index))
	}
	dist := map[string]string{"tarball": ts.Getenv("REGISTRY") + "/" + file, "integrity": "sha512-" + base64.StdEncoding.EncodeToString(sum[:])}
	index.Tags["latest"], index.Versions[version] = version, exact.Shallow([]byte(content("package.json"))).With("dist", &exact.Node{Raw: exact.Marshal(dist)}).Raw
	if index.Time[version].IsZero() {
		index.Time[version] = time.Now().UTC()
	}
	ts.Check(os.WriteFile(filepath.Join(dir, name), exact.Marshal(index), 0o666))
}
