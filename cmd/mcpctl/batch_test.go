package main

import (
	"bufio"
	"fmt"
	"io"
	"os/exec"
	"testing"

	"github.com/mcpctl/mcpctl/state"
)

// A coprocess is a batch that is given one line at a time.
type coprocess struct {
	*exec.Cmd
	in      io.WriteCloser
	answers *bufio.Reader
}

func startBatch(t *testing.T, dir string, flags ...string) coprocess {
	t.Helper()
	cmd := mcpctl(t, dir, append([]string{"call", "--batch", "-"}, flags...)...)
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	return coprocess{cmd, in, bufio.NewReader(out)}
}

func (b coprocess) call(tool string) (answer string) {
	fmt.Fprintf(b.in, `{"server": "s", "tool": %q}`+"\n", tool)
	answer, _ = b.answers.ReadString('\n')
	return answer
}

func TestBatchAsACoprocess(t *testing.T) {
	for _, parallelism := range []string{"1", "4"} {
		b := startBatch(t, lockedUpstream(t), "--parallelism", parallelism)
		expect(t, b.call("echo"), `"status":0`)
		expect(t, b.call("echo"), `"status":0`)
		expect(t, b.call("break"), `"status":7`)
		// It stops without waiting for the end of its input.
		expect(t, fmt.Sprint(b.Wait()), `exit status 7`)
	}
}

func TestARunningBatchTakesInOnlyWhatNarrows(t *testing.T) {
	dir := lockedUpstream(t)
	writeFile(t, dir, "main.mcp.hcl", denying("sleep"))
	run(t, dir, 0, "apply", "--auto-approve")
	b := startBatch(t, dir, "--keep-going")
	expect(t, b.call("echo"), `"status":0`)

	writeFile(t, dir, "main.mcp.hcl", denying("echo"))
	run(t, dir, 0, "apply", "--auto-approve")
	expect(t, b.call("echo"), `"status":3`)
	expect(t, b.call("sleep"), `"status":2`)
	expect(t, b.call("progress"), `"status":0`)

	writeFile(t, dir, state.FileName, "{")
	expect(t, b.call("progress"), `"status":1.*damaged`)
	_ = b.in.Close()
	expect(t, fmt.Sprint(b.Wait()), `exit status 3`)
}
