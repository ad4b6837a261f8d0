//go:build real && linux

package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

// A reader types the commands of the tutorial into a shell, one by one.
type reader struct {
	t      *testing.T
	input  io.Writer
	output *bufio.Scanner
}

func newReader(t *testing.T, env ...string) *reader {
	cmd := exec.Command("bash")
	cmd.Dir = t.TempDir()
	cmd.Env = append([]string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH"), "DO_NOT_TRACK=1"}, env...)
	for _, role := range []string{"AUTHOR", "COMMITTER"} {
		cmd.Env = append(cmd.Env, "GIT_"+role+"_NAME=test", "GIT_"+role+"_EMAIL=test@example.com")
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, _ := cmd.StdinPipe()
	output, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // whatever a failure has left running
		_ = cmd.Wait()
	})
	return &reader{t, input, bufio.NewScanner(output)}
}

// run returns what a command prints, and whether it has succeeded.
func (s *reader) run(command string) (output string, ok bool) {
	const end = "end of command "
	fmt.Fprintf(s.input, "{ %s\n} 2>&1 </dev/null; printf '\\n%s%%d\\n' $?\n", command, end)
	for s.output.Scan() {
		if status, ended := strings.CutPrefix(s.output.Text(), end); ended {
			return output, status == "0"
		}
		output += s.output.Text() + "\n"
	}
	s.t.Fatalf("the shell has ended at %s", command)
	return "", false
}

// shows reports whether output has the pieces of a transcript, in order.
func shows(output, transcript string) bool {
	squeezed := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	output = squeezed(output)
	for piece := range strings.SplitSeq(transcript, "…") {
		var found bool
		_, output, found = strings.Cut(output, squeezed(piece))
		if !found {
			return false
		}
	}
	return true
}

// TestTutorial follows docs/tutorial.md, with the real npm and real servers. A command whose output is not shown
// must succeed. One that asks a gateway is repeated until the gateway has caught up.
func TestTutorial(t *testing.T) {
	if ranOnLoopbackAlone(t) {
		return
	}
	sh := newReader(t, "npm_config_registry="+mirror(t, nodeModules(t)))
	blocks := regexp.MustCompile("(?s)(?:as `([^`]+)`:\n\n)?```(\\w+)\n(.*?)```")
	for _, block := range blocks.FindAllStringSubmatch(readFile(t, "../../docs/tutorial.md"), -1) {
		file, language, text := block[1], block[2], block[3]
		if file != "" {
			sh.run(fmt.Sprintf("cat >%s <<'END'\n%sEND", file, text))
		}
		if language != "console" {
			continue
		}
		for step := range strings.SplitSeq(strings.TrimPrefix(text, "$ "), "\n$ ") {
			command, transcript, _ := strings.Cut(strings.ReplaceAll(step, "\\\n", ""), "\n")
			var output string
			passes := func() (ok bool) {
				output, ok = sh.run(command)
				return shows(output, transcript) && (ok || transcript != "")
			}
			passed := passes() || strings.HasPrefix(command, "ask ") && eventually(passes)
			t.Logf("$ %s\n%s", command, output)
			if !passed {
				t.Errorf("it should have succeeded, or have shown:\n%s", transcript)
			}
		}
	}
}
