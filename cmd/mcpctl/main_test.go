package main

import (
	"bytes"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/text/encoding/unicode"

	"github.com/mcpctl/mcpctl/internal/dev/testserver"
	"github.com/mcpctl/mcpctl/internal/exact"
)

// commands are put on the PATH of every test.
var commands = map[string]func(){"mcpctl": main, "testserver": testserver.Main, "browser": browser}

func TestMain(m *testing.M) {
	testscript.Main(isolated{m}, commands)
}

// isolated keeps the tests from the user's receipts, and from a pipeline that would give every command a base.
type isolated struct{ *testing.M }

func (m isolated) Run() int {
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if strings.HasPrefix(name, "GITHUB_") || strings.HasPrefix(name, "CI_MERGE_") {
			_ = os.Unsetenv(name)
		}
	}
	dir, err := os.MkdirTemp("", "mcpctl-state-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	_ = os.Setenv("MCPCTL_STATE_DIR", dir)
	return m.M.Run()
}

// browser follows the redirects of a login, as a person who agrees would.
func browser() {
	response, err := http.Get(os.Args[1])
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	_ = response.Body.Close()
}

func TestScripts(t *testing.T) { testscript.Run(t, params("testdata/script")) }

func params(dir string) testscript.Params {
	return testscript.Params{
		Dir: dir,
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", filepath.Join(env.WorkDir, ".home"))
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			for _, role := range []string{"AUTHOR", "COMMITTER"} {
				env.Setenv("GIT_"+role+"_NAME", "test")
				env.Setenv("GIT_"+role+"_EMAIL", "test@example.com")
			}
			return os.Mkdir(env.Getenv("HOME"), 0o777)
		},
		Condition: func(name string) (bool, error) {
			if name != "race" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return raceEnabled, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": status, "listen": listen, "replace": replace, "at": at, "await": await,
			"gone": gone, "nowhere": nowhere, "resave": resave,
		},
	}
}

// status CODE PROGRAM ARGS... runs a program that must exit with CODE.
func status(ts *testscript.TestScript, _ bool, args []string) {
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	// nowhere searches this too.
	transcript, err := os.OpenFile(ts.MkAbs(filepath.Join(ts.Getenv("HOME"), "transcript")), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	ts.Check(err)
	fmt.Fprint(transcript, ts.ReadFile("stdout"), ts.ReadFile("stderr"))
	ts.Check(transcript.Close())
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit status %d, want %s", code, args[0])
	}
}

// listen VARIABLE SCRIPT [CA_FILE] serves a script over HTTP, or HTTPS, and puts its origin in VARIABLE.
func listen(ts *testscript.TestScript, _ bool, args []string) {
	server := httptest.NewUnstartedServer(testserver.New(ts.MkAbs(args[1])).Handler(0))
	if len(args) > 2 {
		server.StartTLS()
		ts.Check(os.WriteFile(ts.MkAbs(args[2]), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o666))
	} else {
		server.Start()
	}
	ts.Defer(server.Close)
	ts.Setenv(args[0], server.URL)
}

// replace FILE OLD NEW edits a file, which must hold OLD. In NEW, \n is a line break.
func replace(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s does not hold %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, args[1], strings.ReplaceAll(args[2], `\n`, "\n"))), 0o666))
}

// at FILE POINTER JSON checks one value of a JSON file. With VARIABLE= for JSON, it saves the string.
func at(ts *testscript.TestScript, _ bool, args []string) {
	document, err := exact.Parse([]byte(ts.ReadFile(args[0])))
	ts.Check(err)
	got := document.At(args[1])
	if variable, saves := strings.CutSuffix(args[2], "="); saves {
		ts.Setenv(variable, got.Text())
	} else if want, _ := exact.Parse([]byte(args[2])); !exact.Equal(got, want) {
		ts.Fatalf("%s is %s, want %s", args[1], got.JSON(), args[2])
	}
}

func eventually(condition func() bool) bool {
	for deadline := time.Now().Add(30 * time.Second); !condition(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// await PATTERN FILE waits until a file matches.
func await(ts *testscript.TestScript, _ bool, args []string) {
	pattern := regexp.MustCompile(args[0])
	if !eventually(func() bool { text, _ := os.ReadFile(ts.MkAbs(args[1])); return pattern.Match(text) }) {
		ts.Fatalf("%s never matched %s", args[1], args[0])
	}
}

// gone LOG checks that no process that a test server's log names is running. It needs Linux.
func gone(ts *testscript.TestScript, _ bool, args []string) {
	pids := regexp.MustCompile(`pid (\d+)`).FindAllStringSubmatch(ts.ReadFile(args[0]), -1)
	if pids == nil {
		ts.Fatalf("%s names no process", args[0])
	}
	for _, pid := range pids {
		ended := func() bool {
			stat, err := os.ReadFile("/proc/" + pid[1] + "/stat")
			return err != nil || bytes.Contains(stat, []byte(") Z "))
		}
		if !eventually(ended) {
			ts.Fatalf("process %s is still running", pid[1])
		}
	}
}

// nowhere PATTERN checks every file, and all that status has seen printed, except the test servers' logs.
func nowhere(ts *testscript.TestScript, _ bool, args []string) {
	pattern := regexp.MustCompile(`.*(?:` + args[0] + `).*`)
	ts.Check(filepath.WalkDir(ts.Getenv("WORK"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && !strings.HasSuffix(path, ".json.log") {
			if line := pattern.FindString(ts.ReadFile(path)); line != "" {
				return fmt.Errorf("%s holds %q", path, line)
			}
		}
		return err
	}))
}

// resave STYLE FILE... writes files again as other editors would: crlf, bom, tabs or utf16.
func resave(ts *testscript.TestScript, _ bool, args []string) {
	for _, name := range args[1:] {
		text := ts.ReadFile(name)
		switch args[0] {
		case "crlf":
			text = strings.ReplaceAll(text, "\n", "\r\n")
		case "bom":
			text = "\ufeff" + text
		case "tabs":
			text = regexp.MustCompile(`(?m)^ +`).ReplaceAllString(text, "\t")
		case "utf16":
			text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.TrimPrefix(text, "\ufeff"))
		}
		ts.Check(os.WriteFile(ts.MkAbs(name), []byte(text), 0o666))
	}
}
