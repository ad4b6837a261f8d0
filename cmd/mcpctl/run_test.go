package main

import (
	"bufio"
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
)

func writeFile(t *testing.T, dir, name, content string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}

func readFile(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// declare returns the block of a test server that plays NAME.json, with every tool allowed.
func declare(name string) string {
	return `server "` + name + `" {
		stdio {
			command = "testserver"
			args    = ["` + name + `.json"]
			env     = { GORACE = "atexit_sleep_ms=0" }
		}
		allow "*" { effects = [] }
	}
	`
}

func mcpctl(t *testing.T, dir string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command("mcpctl", args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	return cmd
}

// run runs mcpctl, which must exit with status, and returns its stdout.
func run(t *testing.T, dir string, status int, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := mcpctl(t, dir, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if cmd.ProcessState.ExitCode() != status {
		t.Fatalf("mcpctl %q: %v, want exit status %d\n%s%s", args, err, status, out, &stderr)
	}
	return string(out)
}

func goCommand(t *testing.T, dir string, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go %q: %v\n%s", args, err, &stderr)
	}
	return string(out)
}

type runningGateway struct {
	*exec.Cmd
	url string
	log *gatewayLog
}

// A gatewayLog is what a gateway has written to stderr, less the calls that succeeded.
type gatewayLog struct {
	mu    sync.Mutex
	lines strings.Builder
}

func (l *gatewayLog) add(line string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !strings.Contains(line, `"outcome":"ok"`) {
		l.lines.WriteString(line)
	}
}

func (l *gatewayLog) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.lines.String()
}

func (l *gatewayLog) await(t *testing.T, pattern string) {
	t.Helper()
	line := regexp.MustCompile(pattern)
	if !eventually(func() bool { return line.MatchString(l.String()) }) {
		t.Errorf("the log has no %s:\n%s", pattern, l)
	}
}

// serveHTTP starts a gateway, which the end of the test stops.
func serveHTTP(t *testing.T, dir string, flags ...string) runningGateway {
	t.Helper()
	cmd := mcpctl(t, dir, append([]string{"serve", "--http", ":0"}, flags...)...)
	stderr, _ := cmd.StderrPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if cmd.Process.Signal(os.Interrupt) != nil {
			_ = cmd.Process.Kill()
		}
		_ = cmd.Wait()
	})
	lines, log := bufio.NewReader(stderr), new(gatewayLog)
	for {
		line, err := lines.ReadString('\n')
		log.add(line)
		if err != nil {
			t.Fatalf("the gateway did not start: %s", log)
		}
		if match := regexp.MustCompile(`"url":"([^"]+)"`).FindStringSubmatch(line); match != nil {
			go func() {
				for err == nil {
					line, err = lines.ReadString('\n')
					log.add(line)
				}
			}()
			return runningGateway{cmd, match[1], log}
		}
	}
}

// sharedFiles returns the files that match pattern in the folder that variable names, or skips.
func sharedFiles(t *testing.T, variable, pattern string) []string {
	t.Helper()
	if os.Getenv(variable) == "" {
		t.Skip("set " + variable + " to run this")
	}
	files, _ := filepath.Glob(filepath.Join(os.Getenv(variable), pattern))
	if files == nil {
		t.Fatalf("%s holds no %s", variable, pattern)
	}
	return files
}
