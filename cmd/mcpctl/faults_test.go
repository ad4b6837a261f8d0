package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mcpctl/mcpctl/state"
)

// revocation returns a project whose next apply needs no server, and its lock before and after that.
func revocation(t *testing.T) (dir, old, next string) {
	t.Helper()
	var tools []string
	for i := range 100 {
		tools = append(tools, fmt.Sprintf(`{"name": "t%d", "description": %q}`, i, strings.Repeat("word ", 500)))
	}
	dir = lockedServer(t, "", `{"tools": [`+strings.Join(tools, ",")+`]}`)
	old = readFile(t, dir, state.FileName)
	writeFile(t, dir, "main.mcp.hcl", denying("t1"))
	run(t, dir, 0, "apply", "--auto-approve", "--refresh=false")
	return dir, old, readFile(t, dir, state.FileName)
}

func TestApplyKilledAtRandom(t *testing.T) {
	t.Parallel()
	dir, old, next := revocation(t)
	kills := 500
	if raceEnabled || testing.Short() {
		kills = 25
	}
	// The moment drifts towards that of the write, wherever this machine has it.
	random, window, outcomes := rand.New(rand.NewPCG(1, 1)), 10*time.Millisecond, make(map[string]int)
	for range kills {
		writeFile(t, dir, state.FileName, old)
		cmd := mcpctl(t, dir, "apply", "--auto-approve", "--refresh=false")
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		time.Sleep(window/2 + time.Duration(random.Int64N(int64(window))))
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		switch readFile(t, dir, state.FileName) {
		case old:
			outcomes["old"]++
			window += window / 3
		case next:
			outcomes["new"]++
			window -= window / 4
		default:
			t.Fatal("the lock is neither the old one nor the new")
		}
	}
	if len(outcomes) != 2 {
		t.Errorf("the kills never fell around the write: %v", outcomes)
	}
	writeFile(t, dir, state.FileName, old)
	run(t, dir, 0, "apply", "--auto-approve", "--refresh=false")
	if left, _ := filepath.Glob(filepath.Join(dir, ".*.tmp")); left != nil {
		t.Errorf("left behind: %v", left)
	}
}

func TestApplyOnAFullDisk(t *testing.T) {
	dir, old, _ := revocation(t)
	writeFile(t, dir, state.FileName, old)
	// The lock fits the disk once. The mount is private to this process.
	cmd := exec.Command("unshare", "--mount", "--map-root-user", "sh", "-c",
		`mkdir disk && mount -t tmpfs -o size=400k none disk && cp main.mcp.hcl mcpctl.lock.json disk && cd disk && echo mounted &&
		{ mcpctl apply --auto-approve --refresh=false; echo "status $?"; ls -A; cp mcpctl.lock.json ../after.json; }`)
	cmd.Dir = dir
	out, _ := cmd.CombinedOutput()
	if !bytes.Contains(out, []byte("mounted")) {
		t.Skipf("cannot mount a small disk: %s", out)
	}
	expect(t, string(out), `which is unchanged: .*no space left.*\nstatus 1\nmain.mcp.hcl\nmcpctl.lock.json\n$`)
	if readFile(t, dir, "after.json") != old {
		t.Error("the lock changed")
	}
}

func TestTwentyAppliesAtOnce(t *testing.T) {
	t.Parallel()
	dir, config := t.TempDir(), ""
	for i := range 20 {
		config += declare(fmt.Sprint("s", i))
		writeFile(t, dir, fmt.Sprintf("s%d.json", i), `{"tools": [{"name": "t"}]}`)
	}
	writeFile(t, dir, "main.mcp.hcl", config)

	var applies sync.WaitGroup
	outputs := make([][]byte, 20)
	for i := range outputs {
		applies.Go(func() {
			outputs[i], _ = mcpctl(t, dir, "apply", "--auto-approve", "--target", fmt.Sprint("s", i)).CombinedOutput()
		})
	}
	applies.Wait()
	file, err := state.ReadFile(filepath.Join(dir, state.FileName))
	if err != nil || len(file.Lock.Servers) == 0 {
		t.Fatalf("no apply got through: %v", err)
	}
	for i, out := range outputs {
		want := `nothing was written\nRun "mcpctl apply" again`
		if file.Lock.Servers[fmt.Sprint("s", i)] != nil {
			want = `Apply complete`
		}
		expect(t, string(out), want)
	}
}
