package main

import (
	"fmt"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/internal/dev/testserver"
	"github.com/mcpctl/mcpctl/state"
)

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

// declareWith is declare with more terms in the block.
func declareWith(name, terms string) string {
	return strings.Replace(declare(name), "allow", terms+"\nallow", 1)
}

func denying(tool string) string { return declareWith("s", fmt.Sprintf("deny = [%q]", tool)) }

const upstream = `{"instructions": "Be brief.", "tools": [{"name": "echo", "description": "Echoes."},
	{"name": "sleep"}, {"name": "hang"}, {"name": "progress"}, {"name": "break"}]}`

func lockedUpstream(t *testing.T) string {
	t.Helper()
	return lockedServer(t, "", upstream)
}

// lockedServer returns a project that has locked the server s, with terms added to its block.
func lockedServer(t *testing.T, terms, script string) string {
	t.Helper()
	dir := t.TempDir()
	writeFile(t, dir, "main.mcp.hcl", declareWith("s", terms))
	writeFile(t, dir, "s.json", script)
	run(t, dir, 0, "apply", "--auto-approve")
	writeFile(t, dir, "s.json.log", "")
	return dir
}

// lockedRemote is lockedServer for a server that is reached over HTTP, and has no terms but those given.
func lockedRemote(t *testing.T, terms, script string) string {
	t.Helper()
	dir := t.TempDir()
	writeFile(t, dir, "s.json", script)
	server := httptest.NewServer(testserver.New(filepath.Join(dir, "s.json")).Handler(0))
	t.Cleanup(server.Close)
	writeFile(t, dir, "main.mcp.hcl", fmt.Sprintf("server \"s\" {\nhttp { url = %q }\n%s\n}", server.URL+"/mcp", terms))
	run(t, dir, 0, "apply", "--auto-approve")
	return dir
}

// checkOut gives dir the configuration and the lock of another project, without this user's apply.
func checkOut(t *testing.T, dir, other string) {
	t.Helper()
	for _, name := range []string{"main.mcp.hcl", state.FileName} {
		writeFile(t, dir, name, readFile(t, other, name))
	}
}

// logged reports whether the server s has recorded a text.
func logged(t *testing.T, dir, text string) func() bool {
	return func() bool { return strings.Contains(readFile(t, dir, "s.json.log"), text) }
}
