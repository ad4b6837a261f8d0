package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpctl/mcpctl/state"
)

func denying(tool string) string {
	return strings.Replace(declare("s"), "allow", fmt.Sprintf("deny = [%q]\nallow", tool), 1)
}

// rewrite gives a project a configuration and its lock as an agent or a checkout would: without this user's apply.
func rewrite(t *testing.T, dir, config string) {
	t.Helper()
	other := t.TempDir()
	writeFile(t, other, "s.json", upstream)
	writeFile(t, other, "main.mcp.hcl", config)
	run(t, other, 0, "apply", "--auto-approve")
	checkOut(t, dir, other)
}

func TestARunningGatewayTakesInOnlyWhatNarrows(t *testing.T) {
	dir := lockedUpstream(t)
	writeFile(t, dir, "main.mcp.hcl", denying("echo"))
	run(t, dir, 0, "apply", "--auto-approve")
	a := connect(t, &mcp.CommandTransport{Command: mcpctl(t, dir, "serve", "--audit-log", "audit.jsonl")}, "")

	rewrite(t, dir, denying("sleep"))
	expect(t, a.call("s_echo", `{}`), `^error: .*not yet approved.*"mcpctl apply"`)
	expect(t, a.call("s_sleep", `{}`), `^error: .*deny matches`)
	expect(t, fmt.Sprint(a.tools()), `^\[s_break s_hang s_progress\]$`)

	expect(t, run(t, dir, 0, "apply", "--auto-approve"), `(?s)not confirmed.*policies/echo.*Confirmed`)
	expect(t, a.call("s_echo", `{}`), `^{}$`)

	// A call to a tool that is gone, with its server or with the files, is recorded as a refusal of that tool.
	writeFile(t, dir, "main.mcp.hcl", "")
	run(t, dir, 0, "apply", "--auto-approve")
	a.call("s_hang", `{}`)
	writeFile(t, dir, "main.mcp.hcl", "broken {")
	a.call("s_break", `{}`)
	for _, tool := range []string{"sleep", "hang", "break"} {
		expect(t, readFile(t, dir, "audit.jsonl"), `"address":"s/`+tool+`".*"outcome":"refused","status":3`)
	}
}

func TestTheGatewaySeesAFileOfTheSameSizeAndTime(t *testing.T) {
	dir := lockedUpstream(t)
	path := filepath.Join(dir, "main.mcp.hcl")
	writeFile(t, dir, "main.mcp.hcl", denying("hang"))
	before, _ := os.Stat(path)
	a := connect(t, &mcp.CommandTransport{Command: mcpctl(t, dir, "serve")}, "")
	expect(t, a.call("s_echo", `{}`), `^{}$`)

	writeFile(t, dir, "next", denying("echo"))
	next := filepath.Join(dir, "next")
	if err := errors.Join(os.Chtimes(next, before.ModTime(), before.ModTime()), os.Rename(next, path)); err != nil {
		t.Fatal(err)
	}
	expect(t, a.call("s_echo", `{}`), `^error: .*deny matches`)
}

func TestARunningBatchTakesInOnlyWhatNarrows(t *testing.T) {
	dir := lockedUpstream(t)
	writeFile(t, dir, "main.mcp.hcl", denying("sleep"))
	run(t, dir, 0, "apply", "--auto-approve")
	cmd := mcpctl(t, dir, "call", "--batch", "-", "--keep-going")
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	answers := bufio.NewReader(out)
	call := func(tool string) string {
		fmt.Fprintf(in, `{"server": "s", "tool": %q}`+"\n", tool)
		line, _ := answers.ReadString('\n')
		return line
	}
	expect(t, call("echo"), `"status":0`)

	writeFile(t, dir, "main.mcp.hcl", denying("echo"))
	run(t, dir, 0, "apply", "--auto-approve")
	expect(t, call("echo"), `"status":3`)
	expect(t, call("sleep"), `"status":2`)
	expect(t, call("progress"), `"status":0`)

	writeFile(t, dir, state.FileName, "{")
	expect(t, call("progress"), `"status":1.*damaged`)
	_ = in.Close()
	expect(t, fmt.Sprint(cmd.Wait()), `exit status 3`)
}
