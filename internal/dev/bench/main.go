// Bench times whole processes side by side, and prints each against a baseline from the same run.
//
//	go run ./internal/dev/bench -catalogs DIR [-only TEXT] [-runs N]
//
// DIR holds JSON files with a "tools" array of real definitions. Peers, and
// mcp-server-everything and npx, join when they are on PATH.
package main

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

type bench struct {
	root  string
	runs  int
	only  string
	tools [][]byte
}

func main() {
	log.SetFlags(0)
	catalogs := flag.String("catalogs", os.Getenv("MCPCTL_TEST_CATALOGS"), "the `folder` of real catalogs")
	b := new(bench)
	flag.IntVar(&b.runs, "runs", 15, "how often to run each command")
	flag.StringVar(&b.only, "only", "", "run only the groups whose name holds this `text`")
	keep := flag.Bool("keep", false, "keep the working folder, for profiling")
	flag.Parse()

	b.tools = realTools(*catalogs)
	b.root = must(os.MkdirTemp("", "mcpctl-bench-"))
	if *keep {
		log.Println("working in", b.root)
	} else {
		defer os.RemoveAll(b.root)
	}
	const module = "github.com/mcpctl/mcpctl"
	build := exec.Command("go", "build", "-o", b.root, module+"/cmd/mcpctl", module+"/internal/dev/bench/bare")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	build.Stderr = os.Stderr
	check(build.Run())
	check(os.Setenv("PATH", b.root+string(os.PathListSeparator)+os.Getenv("PATH")))
	check(os.Setenv("MCPCTL_CACHE_DIR", filepath.Join(b.root, "cache")))
	check(os.Setenv("MCPCTL_STATE_DIR", filepath.Join(b.root, "state")))
	check(os.Setenv("DO_NOT_TRACK", "1"))

	fmt.Println("| Work | Command | Median | Against the first | Peak memory |\n|---|---|--:|--:|--:|")
	for _, group := range b.groups() {
		if strings.Contains(group.name, b.only) {
			group.run()
		}
	}
}

// A contender is a command that must exit with status.
type contender struct {
	label   string
	dir     string
	command []string
	status  int
	reports bool // it prints the time to report, in place of its own
	slow    bool // three runs are enough
	empty   bool // it starts with empty caches
	node    bool // its server is larger than it, so its peak memory says nothing
}

func (c contender) run() time.Duration {
	cmd := exec.Command(c.command[0], c.command[1:]...)
	var stdout, stderr bytes.Buffer
	cmd.Dir = c.dir
	if c.reports {
		cmd.Stdout = &stdout
	} else {
		cmd.Stderr = &stderr
	}
	removeCaches := func() {}
	if c.empty {
		cmd.Env, removeCaches = emptyCaches()
	}
	start := time.Now()
	err := cmd.Run()
	took := time.Since(start)
	removeCaches()
	if cmd.ProcessState.ExitCode() != c.status {
		log.Fatalf("%s in %s: %v, want exit status %d\n%s", c.command, c.dir, err, c.status, &stderr)
	}
	if c.reports {
		return must(time.ParseDuration(strings.TrimSpace(stdout.String())))
	}
	return took
}

// peakMemory runs the command once more to measure it. It returns "" where the figure would not be mcpctl's.
func (c contender) peakMemory() string {
	if c.command[0] != "mcpctl" || c.node {
		return ""
	}
	cmd := exec.Command("bare", append([]string{"peak"}, c.command...)...)
	cmd.Dir = c.dir
	output := string(must(cmd.Output()))
	peak := must(strconv.Atoi(strings.TrimSpace(output)))
	return fmt.Sprintf("%d MB", peak/1e6)
}

// compare takes turns, so that a change in the machine's load falls on all alike.
func (b *bench) compare(work string, contenders ...contender) {
	contenders = slices.DeleteFunc(contenders, func(c contender) bool { return !onPath(c.command[0]) })
	times := make([][]time.Duration, len(contenders))
	for round := range b.runs + 1 {
		for i, c := range contenders {
			if c.slow && round > 3 {
				continue
			}
			took := c.run()
			if round > 0 { // the first round warms the caches
				times[i] = append(times[i], took)
			}
		}
	}
	var first time.Duration
	for i, c := range contenders {
		slices.Sort(times[i])
		median := times[i][len(times[i])/2]
		first = cmp.Or(first, median)
		ratio := float64(median) / float64(first)
		fmt.Printf("| %s | %s | %s | %.2f× | %s |\n", work, c.label, round(median), ratio, c.peakMemory())
		work = ""
	}
}

func round(d time.Duration) string {
	if d < time.Millisecond {
		return fmt.Sprintf("%d µs", d.Microseconds())
	}
	if d < 20*time.Millisecond {
		return fmt.Sprintf("%.1f ms", float64(d.Microseconds())/1000)
	}
	return fmt.Sprintf("%d ms", d.Milliseconds())
}

func onPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
