package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// wheel FILE VERSION [tag=TAG] [HEADER...] adds a wheel of one module, in which VERSION stands for itself.
// It has a program of the module's name, and each header in its metadata. With tag=sdist there is only a link to a source.
func (r *registry) wheel(ts *testscript.TestScript, args []string) {
	name, version, tag, headers := strings.TrimSuffix(path.Base(args[0]), ".py"), args[1], "py3-none-any", args[2:]
	if len(headers) > 0 && strings.HasPrefix(headers[0], "tag=") {
		tag, headers = strings.TrimPrefix(headers[0], "tag="), headers[1:]
	}
	info := name + "-" + version + ".dist-info/"
	var wheel bytes.Buffer
	archive := zip.NewWriter(&wheel)
	for _, file := range [][2]string{
		{name + ".py", strings.ReplaceAll(ts.ReadFile(args[0]), "VERSION", version)},
		{info + "METADATA", fmt.Sprintf("Metadata-Version: 2.1\nName: %s\nVersion: %s\n%s\n", name, version, strings.Join(headers, "\n"))},
		{info + "WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"},
		{info + "entry_points.txt", fmt.Sprintf("[console_scripts]\n%s = %[1]s:main\n", name)},
		{info + "RECORD", ""},
	} {
		w, err := archive.Create(file[0])
		ts.Check(err)
		fmt.Fprint(w, file[1])
	}
	ts.Check(archive.Close())

	file := fmt.Sprintf("%s-%s-%s.whl", name, version, tag)
	if tag == "sdist" {
		file = fmt.Sprintf("%s-%s.tar.gz", name, version)
	}
	r.files["/wheels/"+file] = served{"application/octet-stream", wheel.Bytes()}
	if r.python[name] == nil {
		r.python[name] = make(map[string]string)
	}
	r.python[name][file] = fmt.Sprintf(`<a href="/wheels/%s#sha256=%x" data-upload-time="2026-01-02T03:04:05Z">%[1]s</a>`,
		file, sha256.Sum256(wheel.Bytes()))
	r.files["/simple/"+name+"/"] = served{"text/html", []byte(strings.Join(slices.Sorted(maps.Values(r.python[name])), "\n"))}
}
