package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mcpctl/mcpctl/internal/dev/testserver"
)

// TestStandIns runs the scripts that need npm or docker, with this program in place of both. The registry is a real
// one, and so is the install from it. $WORK/standin has server.json for all that runs, and npm.log and runs.log.
// A package's program is a script that hands over to the stand-in "installed".
func TestStandIns(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-ins are symbolic links")
	}
	p := withRegistry(params("testdata/standin"))
	setup := p.Setup
	p.Setup = func(env *testscript.Env) error {
		bin := filepath.Join(env.WorkDir, "standin", "bin")
		env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
		self, err := os.Executable()
		err = errors.Join(err, os.MkdirAll(bin, 0o777))
		for _, name := range []string{"npm", "docker", "podman", "uvx", "installed"} {
			err = errors.Join(err, os.Symlink(self, filepath.Join(bin, name)))
		}
		return errors.Join(err, setup(env))
	}
	p.Cmds["unused"] = unused
	testscript.Run(t, p)
}

// unused PATTERN DAYS makes it that long since the installs that match were last used.
func unused(ts *testscript.TestScript, _ bool, args []string) {
	markers, _ := filepath.Glob(filepath.Join(ts.Getenv("MCPCTL_CACHE_DIR"), "packages", args[0], "complete"))
	hours, err := time.ParseDuration(args[1] + "h")
	ts.Check(err)
	if markers == nil {
		ts.Fatalf("no install matches %s", args[0])
	}
	for _, marker := range markers {
		ts.Check(os.Chtimes(marker, time.Time{}, time.Now().Add(-24*hours)))
	}
}

// The stand-ins are not among the commands, which would hide the real npm from the tests that need it.
func init() {
	program, _ := exec.LookPath(os.Args[0])
	dir, name := filepath.Split(program)
	s, args := standIns(filepath.Join(dir, "..")), os.Args[1:]
	var err error
	switch name {
	case "npm":
		err = s.npm(args)
	case "docker", "podman":
		err = s.engine(name, args)
	case "uvx":
		err = s.serve(name, args)
	case "installed":
		err = s.serve(args[0]+" "+filepath.Base(args[1]), args[2:])
	default:
		return
	}
	if err != nil {
		log.Fatal(err)
	}
	syscall.Exit(0) // under the race detector, os.Exit would first sleep for a second
}

// standIns is the folder that they work from.
type standIns string

func (s standIns) path(name string) string { return filepath.Join(string(s), name) }

func (s standIns) record(name, line string) error {
	f, err := os.OpenFile(s.path(name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(f, line)
	return errors.Join(err, f.Close())
}

// serve records what was started, with which arguments and where, and then is the test server.
func (s standIns) serve(what string, args []string) error {
	entries, err := os.ReadDir(".")
	if err != nil {
		return err
	}
	place := "an empty folder"
	if len(entries) > 0 {
		place = "the project"
	}
	if err := s.record("runs.log", fmt.Sprintf("%s %v in %s", what, args, place)); err != nil {
		return err
	}
	os.Args = []string{os.Args[0], s.path("server.json")}
	testserver.Main()
	return nil
}

// engine has an image once it has been told to pull it. It fetches nothing.
func (s standIns) engine(name string, args []string) error {
	image := args[len(args)-1]
	switch {
	case slices.Contains(args, "pull"):
		return s.record("pulls.log", strings.Join(args, " "))
	case slices.Contains(args, "inspect"):
		if pulled, _ := os.ReadFile(s.path("pulls.log")); !strings.Contains(string(pulled), image) {
			return errors.New("no such image")
		}
		return nil
	}
	return s.serve(name, args)
}

func (s standIns) npm(args []string) error {
	if err := s.record("npm.log", fmt.Sprint(strings.Join(args, " "), " with ", os.Environ())); err != nil {
		return err
	}
	npmrc := filepath.Join(os.Getenv("HOME"), ".npmrc")
	switch args[0] {
	case "config":
		return json.NewEncoder(os.Stdout).Encode(map[string]string{"userconfig": npmrc})
	case "install":
		text, err := os.ReadFile(npmrc)
		address, _, _ := strings.Cut(strings.TrimPrefix(string(text), "registry="), "\n")
		return errors.Join(err, resolveFlat(address))
	case "rebuild":
		return s.record("runs.log", "install script of "+args[1])
	}
	return fmt.Errorf("unknown command %q", args[0])
}

// resolveFlat writes the package-lock.json of the working folder. It knows versions and tags, and takes
// any range for the tag latest.
func resolveFlat(registry string) error {
	type manifest struct {
		Version      string
		Dependencies map[string]string
		Bin, Scripts map[string]string
		Dist         struct{ Integrity string }
	}
	tree := make(map[string]any)
	var add func(manifest) error
	add = func(parent manifest) error {
		for name, wanted := range parent.Dependencies {
			var index struct {
				Tags     map[string]string `json:"dist-tags"`
				Versions map[string]manifest
			}
			if err := getJSON(registry+name, &index); err != nil {
				return err
			}
			m, isExact := index.Versions[wanted]
			if !isExact {
				m = index.Versions[cmp.Or(index.Tags[wanted], index.Tags["latest"])]
			}
			tree["node_modules/"+name] = map[string]any{
				"version": m.Version, "integrity": m.Dist.Integrity, "bin": m.Bin, "hasInstallScript": m.Scripts != nil,
			}
			if err := add(m); err != nil {
				return err
			}
		}
		return nil
	}
	var project manifest
	text, err := os.ReadFile("package.json")
	if err := errors.Join(err, json.Unmarshal(text, &project), add(project)); err != nil {
		return err
	}
	text, err = json.Marshal(map[string]any{"packages": tree})
	return errors.Join(err, os.WriteFile("package-lock.json", text, 0o666))
}

func getJSON(address string, into any) error {
	response, err := http.Get(address)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s - GET %s", response.Status, address)
	}
	return json.NewDecoder(response.Body).Decode(into)
}
