//go:build real

package main

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// nodeModules returns where the packages of testdata/npm are installed.
func nodeModules(t *testing.T) string {
	t.Helper()
	dir := os.Getenv("MCPCTL_TEST_NODE_MODULES")
	if dir == "" {
		t.Fatal("set MCPCTL_TEST_NODE_MODULES, as .ci/run does")
	}
	return dir
}

func TestReal(t *testing.T) {
	if ranOnLoopbackAlone(t) {
		return
	}
	p := params("testdata/real")
	setup, modules := p.Setup, nodeModules(t)
	p.Setup = func(env *testscript.Env) error {
		env.Setenv("MCPCTL_VAR_modules", modules)
		env.Setenv("DO_NOT_TRACK", "1")
		env.Setenv("PROJECT", absolute("../.."))
		if err := os.Symlink(modules, filepath.Join(env.WorkDir, "node_modules")); err != nil {
			return err
		}
		return setup(env)
	}
	p.Cmds["port"], p.Cmds["reachable"] = port, reachable
	p.Cmds["forge"] = forge
	testscript.Run(t, p)
}

// port VARIABLE finds a free port on loopback.
func port(ts *testscript.TestScript, _ bool, args []string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	ts.Check(err)
	ts.Setenv(args[0], fmt.Sprint(listener.Addr().(*net.TCPAddr).Port))
	ts.Check(listener.Close())
}

// reachable PORT waits for a server to listen there.
func reachable(ts *testscript.TestScript, _ bool, args []string) {
	if !eventually(func() bool {
		conn, err := net.Dial("tcp", "127.0.0.1:"+args[0])
		return err == nil && conn.Close() == nil
	}) {
		ts.Fatalf("nothing listens on port %s", args[0])
	}
}
