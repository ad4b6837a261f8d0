//go:build linux && (amd64 || arm64)

package sandbox

import (
	"bufio"
	"context"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mcpctl/mcpctl/internal/launch/proc"
	"github.com/mcpctl/mcpctl/internal/launch/sandbox/proxy"
	"github.com/mcpctl/mcpctl/internal/launch/sandbox/stage"
	"github.com/mcpctl/mcpctl/internal/model/confinement"
	"github.com/mcpctl/mcpctl/internal/wire/hosts"
)

// patience bounds a wait for something that should happen at once.
const patience = 30 * time.Second

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// thisMachine skips the test if no sandbox can be made. Its network leads nowhere.
func thisMachine(t testing.TB) machine {
	t.Helper()
	abi, err := stage.Probe()
	if err != nil && os.Getenv("MCPCTL_TEST_SANDBOX") != "required" {
		t.Skip(err)
	}
	check(t, err)
	return machine{abi: abi, upstream: internet(nil)}
}

// internet puts every name at one public address, and that at a listener on loopback.
func internet(listener net.Addr) proxy.Upstream {
	public := netip.MustParseAddr("203.0.113.1")
	return proxy.Upstream{
		Lookup: func(context.Context, string, string) ([]netip.Addr, error) { return []netip.Addr{public}, nil },
		Proxy:  func(*http.Request) (*url.URL, error) { return nil, nil },
		Dial: func(ctx context.Context, network, address string) (net.Conn, error) {
			to := netip.MustParseAddrPort(address).Addr()
			if to == public && listener != nil {
				address = listener.String()
			} else if !to.IsLoopback() {
				return nil, fmt.Errorf("no route to %s", address)
			}
			return new(net.Dialer).DialContext(ctx, network, address)
		},
	}
}

// api serves example.com on m's network. It says whether it got value, and repeats what it got.
func (m *machine) api(t testing.TB, value string) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		got := r.Header.Get("Authorization")
		fmt.Fprint(w, got == "Bearer "+value, " ", got)
	}))
	server.EnableHTTP2 = true
	server.StartTLS()
	t.Cleanup(server.Close)
	m.upstream = internet(server.Listener.Addr())
	m.upstream.Roots = x509.NewCertPool()
	m.upstream.Roots.AddCert(server.Certificate())
}

func patterns(t testing.TB, texts ...string) []hosts.Pattern {
	t.Helper()
	parsed, err := confinement.Patterns(texts)
	check(t, err)
	return parsed
}

// child returns a command that makes the test binary play a role.
func child(args ...string) proc.Command {
	path, _ := os.Executable()
	return proc.Command{Path: path, Args: append([]string{childFlag}, args...), Dir: "/"}
}

func shell(script string) proc.Command {
	return proc.Command{Path: "/bin/sh", Args: []string{"-ec", script}, Env: []string{"PATH=/usr/bin:/bin"}, Dir: "/"}
}

// wrap confines cmd until the test ends, or cleanup is called.
func (m machine) wrap(t testing.TB, cmd proc.Command, spec Spec) (confined proc.Command, cleanup func()) {
	t.Helper()
	if spec.Home == "" {
		spec.Home = t.TempDir()
	}
	confined, cleanup, err := m.confine(cmd, spec)
	check(t, err)
	t.Cleanup(cleanup)
	return confined, cleanup
}

// run runs cmd in a sandbox to its end.
func (m machine) run(t testing.TB, cmd proc.Command, spec Spec) (string, error) {
	t.Helper()
	confined, cleanup := m.wrap(t, cmd, spec)
	defer cleanup()
	return output(t, confined)
}

func output(t testing.TB, cmd proc.Command) (string, error) {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	stdout, stderr, err := proc.Output(ctx, cmd)
	if err != nil {
		err = fmt.Errorf("%w: %s", err, stderr)
	}
	return strings.TrimSpace(string(stdout)), err
}

// start runs cmd until the test ends, and returns its first line.
func start(t testing.TB, cmd proc.Command) (*proc.Process, string) {
	t.Helper()
	p, err := proc.Start(cmd)
	check(t, err)
	t.Cleanup(p.Stop)
	line, err := bufio.NewReader(p.Stdout).ReadString('\n')
	if line == "" {
		stderr, _ := p.Stderr()
		t.Fatalf("the child said nothing: %v: %s", err, stderr)
	}
	return p, strings.TrimSpace(line)
}

func writeFile(t testing.TB, path, text string, mode os.FileMode) string {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, []byte(text), mode))
	return path
}
