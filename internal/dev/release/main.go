// Release builds the archives of a release, and their checksums.
//
//	go run ./internal/dev/release [-out DIR] VERSION
//
// It runs at the top of the checkout. The same source and Go give the same bytes.
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing/fstest"
	"time"

	"golang.org/x/mod/semver"
)

const module = "github.com/mcpctl/mcpctl"

func main() {
	log.SetFlags(0)
	out := flag.String("out", "dist", "the `folder` to write to")
	flag.Parse()
	version := strings.TrimPrefix(flag.Arg(0), "v")
	if !semver.IsValid("v" + version) {
		log.Fatal("usage: go run ./internal/dev/release [-out DIR] VERSION")
	}
	if err := release(*out, version); err != nil {
		log.Fatal(err)
	}
}

func release(out, version string) error {
	common, err := commonFiles()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(out, 0o777); err != nil {
		return err
	}
	var checksums bytes.Buffer
	for _, goos := range []string{"darwin", "linux", "windows"} {
		for _, goarch := range []string{"amd64", "arm64"} {
			program, extension, pack := packaging(goos)
			binary, err := build(goos, goarch, version)
			if err != nil {
				return err
			}
			files := maps.Clone(common)
			files[program] = entry(binary, 0o755)
			archive, err := pack(files)
			if err != nil {
				return err
			}
			name := fmt.Sprintf("mcpctl_%s_%s_%s%s", version, goos, goarch, extension)
			if err := os.WriteFile(filepath.Join(out, name), archive, 0o666); err != nil {
				return err
			}
			fmt.Fprintf(&checksums, "%x  %s\n", sha256.Sum256(archive), name)
			log.Println(name)
		}
	}
	return os.WriteFile(filepath.Join(out, "checksums.txt"), checksums.Bytes(), 0o666)
}

// packaging returns what a system's users expect of the program's name and of the archive.
func packaging(goos string) (program, extension string, pack func(fs.FS) ([]byte, error)) {
	if goos == "windows" {
		return "mcpctl.exe", ".zip", zipFile
	}
	return "mcpctl", ".tar.gz", tarball
}

// entry gives every file the same time, so that the archives can be reproduced.
func entry(content []byte, mode fs.FileMode) *fstest.MapFile {
	return &fstest.MapFile{Data: content, Mode: mode, ModTime: time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)}
}

// commonFiles returns what every archive holds beside the program.
func commonFiles() (fstest.MapFS, error) {
	files := fstest.MapFS{"completions": entry(nil, fs.ModeDir|0o755), "docs": entry(nil, fs.ModeDir|0o755)}
	pages, _ := filepath.Glob("docs/*.md")
	for _, name := range append(pages, "README.md", "CHANGELOG.md") {
		content, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		files[filepath.ToSlash(name)] = entry(content, 0o644)
	}
	completions := map[string]string{
		"bash":       "mcpctl.bash",
		"zsh":        "_mcpctl",
		"fish":       "mcpctl.fish",
		"powershell": "mcpctl.ps1",
	}
	for shell, name := range completions {
		script, err := goCommand(nil, "run", module+"/cmd/mcpctl", "completion", shell)
		if err != nil {
			return nil, err
		}
		files["completions/"+name] = entry(script, 0o644)
	}
	return files, nil
}

func build(goos, goarch, version string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "mcpctl-release-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	binary := filepath.Join(dir, "mcpctl")
	env := []string{"GOOS=" + goos, "GOARCH=" + goarch, "CGO_ENABLED=0"}
	ldflags := "-s -w -X " + module + "/internal/version.stamp=" + version
	// The help is the same without text/template, which keeps the linker from dropping any method.
	const tags = "urfave_cli_no_template"
	_, err = goCommand(env, "build", "-trimpath", "-tags", tags, "-ldflags", ldflags, "-o", binary, module+"/cmd/mcpctl")
	if err != nil {
		return nil, err
	}
	return os.ReadFile(binary)
}

func goCommand(env []string, args ...string) ([]byte, error) {
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), env...)
	cmd.Stderr = os.Stderr
	return cmd.Output()
}

func tarball(files fs.FS) ([]byte, error) {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	w := tar.NewWriter(zipped)
	err := errors.Join(w.AddFS(files), w.Close(), zipped.Close())
	return archive.Bytes(), err
}

func zipFile(files fs.FS) ([]byte, error) {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	err := errors.Join(w.AddFS(files), w.Close())
	return archive.Bytes(), err
}
