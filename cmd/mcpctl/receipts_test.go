package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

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
	a := connect(t, serveStdio(t, dir, "--audit-log", "audit.jsonl"), "")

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
	a := connect(t, serveStdio(t, dir), "")
	expect(t, a.call("s_echo", `{}`), `^{}$`)

	writeFile(t, dir, "next", denying("echo"))
	next := filepath.Join(dir, "next")
	if err := errors.Join(os.Chtimes(next, before.ModTime(), before.ModTime()), os.Rename(next, path)); err != nil {
		t.Fatal(err)
	}
	expect(t, a.call("s_echo", `{}`), `^error: .*deny matches`)
}
