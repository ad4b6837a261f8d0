package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mcpctl/mcpctl/internal/dev/testserver"
)

// TestStandIns runs the scripts that need npm or docker, with this program in place of both.
// $WORK/registry holds NAME.json for each package, server.json for all that runs, and the logs npm.log and runs.log.
func TestStandIns(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-ins are symbolic links")
	}
	p := params("testdata/standin")
	setup := p.Setup
	p.Setup = func(env *testscript.Env) error {
		bin := filepath.Join(env.WorkDir, "registry", "bin")
		env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
		env.Setenv("MCPCTL_CACHE_DIR", filepath.Join(env.WorkDir, "cache"))
		return errors.Join(linkToSelf(bin, "npm"), linkToSelf(bin, "docker"), setup(env))
	}
	testscript.Run(t, p)
}

// The stand-ins are not among the commands, which would hide the real npm from the tests that need it.
func init() {
	dir, name := filepath.Split(os.Args[0])
	var err error
	switch {
	case filepath.Base(dir) == ".bin":
		err = runInstalled(filepath.Join(dir, ".."), name)
	case name == "npm":
		err = fakeRegistry(filepath.Join(dir, "..")).npm(os.Args[1:])
	case name == "docker":
		err = fakeRegistry(filepath.Join(dir, "..")).serve("docker")
	default:
		return
	}
	if err != nil {
		log.Fatal(err)
	}
	syscall.Exit(0) // under the race detector, os.Exit would first sleep for a second
}

func linkToSelf(dir, name string) error {
	self, err := os.Executable()
	return errors.Join(err, os.MkdirAll(dir, 0o777), os.Symlink(self, filepath.Join(dir, name)))
}

// A fakeRegistry is the folder that the stand-ins work from.
type fakeRegistry string

type fakePackage struct {
	Tags     map[string]string `json:"tags"`
	Releases []fakeRelease     `json:"releases"`
}

// A fakeRelease has the members that "npm view" prints, and those that an install needs.
type fakeRelease struct {
	Version    string `json:"version"`
	Integrity  string `json:"dist.integrity,omitempty"`
	Latest     string `json:"dist-tags.latest"`
	Deprecated string `json:"deprecated,omitempty"`

	Bin       map[string]string `json:"bin,omitempty"`
	HasScript bool              `json:"script,omitempty"`
}

// An installation tells an installed program what it is.
type installation struct {
	Registry fakeRegistry
	Release  string
}

func (r fakeRegistry) path(name string) string { return filepath.Join(string(r), name) }

func (r fakeRegistry) record(name, line string) error {
	f, err := os.OpenFile(r.path(name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(f, line)
	return errors.Join(err, f.Close())
}

func (r fakeRegistry) npm(args []string) error {
	if err := r.record("npm.log", fmt.Sprint(strings.Join(args, " "), " with ", os.Environ())); err != nil {
		return err
	}
	switch args[0] {
	case "view":
		return r.view(args[1])
	case "install":
		return r.install(slices.Contains(args, "--ignore-scripts"))
	case "rebuild":
		return r.record("runs.log", "install script")
	}
	return fmt.Errorf("unknown command %q", args[0])
}

// matching returns the releases that a version, a tag or a range of the form ^MAJOR stands for.
func (r fakeRegistry) matching(name, wanted string) ([]fakeRelease, error) {
	var p fakePackage
	if err := readJSON(r.path(path.Base(name)+".json"), &p); err != nil {
		return nil, fmt.Errorf("404 Not Found: %w", err)
	}
	version := cmp.Or(p.Tags[wanted], wanted)
	major, isRange := strings.CutPrefix(wanted, "^")
	var found []fakeRelease
	for _, release := range p.Releases {
		if release.Version == version || isRange && strings.HasPrefix(release.Version, major+".") {
			release.Latest = p.Tags["latest"]
			found = append(found, release)
		}
	}
	return found, nil
}

// view prints nothing, an object or an array, as npm does for no release, one or several.
func (r fakeRegistry) view(spec string) error {
	name, wanted := spec, "latest"
	if at := strings.LastIndex(spec, "@"); at > 0 {
		name, wanted = spec[:at], spec[at+1:]
	}
	releases, err := r.matching(name, wanted)
	switch len(releases) {
	case 0:
		return err
	case 1:
		return json.NewEncoder(os.Stdout).Encode(releases[0])
	}
	return json.NewEncoder(os.Stdout).Encode(releases)
}

// install fills the working folder with what its package.json asks for.
func (r fakeRegistry) install(ignoreScripts bool) error {
	var project struct{ Dependencies map[string]string }
	if err := readJSON("package.json", &project); err != nil {
		return err
	}
	tree := make(map[string]any)
	for name, version := range project.Dependencies {
		releases, err := r.matching(name, version)
		if len(releases) != 1 {
			return errors.Join(fmt.Errorf("no matching version for %s@%s", name, version), err)
		}
		release := releases[0]
		if err := r.unpack(name, release); err != nil {
			return err
		}
		if release.HasScript && !ignoreScripts {
			if err := r.record("runs.log", "install script"); err != nil {
				return err
			}
		}
		tree["node_modules/"+name] = map[string]any{"integrity": release.Integrity, "hasInstallScript": release.HasScript}
	}
	return writeJSON("package-lock.json", map[string]any{"packages": tree})
}

func (r fakeRegistry) unpack(name string, release fakeRelease) error {
	manifest := map[string]any{"bin": release.Bin}
	if release.Bin == nil {
		manifest["bin"] = "index.js"
		release.Bin = map[string]string{path.Base(name): "index.js"}
	}
	for program := range release.Bin {
		if err := linkToSelf("node_modules/.bin", program); err != nil {
			return err
		}
	}
	return errors.Join(
		writeJSON("node_modules/"+name+"/package.json", manifest),
		writeJSON("node_modules/installation.json", installation{r, name + "@" + release.Version}),
	)
}

// runInstalled is every program of every package.
func runInstalled(modules, program string) error {
	var in installation
	if err := readJSON(filepath.Join(modules, "installation.json"), &in); err != nil {
		return err
	}
	return in.Registry.serve(in.Release + " " + program)
}

// serve records what was started, with which arguments and where, and then is the test server.
func (r fakeRegistry) serve(what string) error {
	entries, err := os.ReadDir(".")
	if err != nil {
		return err
	}
	place := "an empty folder"
	if len(entries) > 0 {
		place = "the project"
	}
	if err := r.record("runs.log", fmt.Sprintf("%s %v in %s", what, os.Args[1:], place)); err != nil {
		return err
	}
	os.Args = []string{os.Args[0], r.path("server.json")}
	testserver.Main()
	return nil
}

func readJSON(name string, into any) error {
	text, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}

func writeJSON(name string, value any) error {
	text, err := json.Marshal(value)
	return errors.Join(err, os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, text, 0o666))
}
