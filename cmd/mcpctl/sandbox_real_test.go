//go:build real && linux

package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestSandboxReal runs the examples as they are written, with nothing but loopback in reach.
func TestSandboxReal(t *testing.T) {
	needSandbox(t)
	runtimes := os.Getenv("MCPCTL_TEST_RUNTIMES")
	if runtimes == "" {
		t.Fatal("set MCPCTL_TEST_RUNTIMES, as .ci/run does")
	}
	if ranOnLoopbackAlone(t) {
		return
	}
	address := mirror(t, nodeModules(t))

	p := params("testdata/sandbox_real")
	setup := p.Setup
	p.Setup = func(env *testscript.Env) error {
		if err := setup(env); err != nil {
			return err
		}
		env.Setenv("RUNTIMES", runtimes)
		env.Setenv("DO_NOT_TRACK", "1")
		if err := os.CopyFS(env.WorkDir, os.DirFS("../../examples/sandbox")); err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(env.Getenv("HOME"), ".npmrc"), []byte("registry="+address+"\n"), 0o666)
	}
	p.Cmds["standin"], p.Cmds["reachable"] = standIn, reachable
	testscript.Run(t, p)
}

// standin HOST answers for a host, by way of HTTPS_PROXY and SSL_CERT_FILE. It appends each request to
// $WORK/HOST.json.log, and answers with JSON that repeats the request's Authorization.
func standIn(ts *testscript.TestScript, _ bool, args []string) {
	host, work := args[0], ts.Getenv("WORK")
	log, err := os.Create(filepath.Join(work, host+".json.log"))
	ts.Check(err)
	site := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(log, r.Method, r.URL, r.Header.Get("Authorization"), r.UserAgent())
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"title": "Asked with %s"}`, r.Header.Get("Authorization"))
	}))
	certificate := selfSigned(ts, host)
	site.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
	tunnels := &tunnels{Listener: site.Listener, opened: make(chan net.Conn), closed: make(chan struct{})}
	site.Listener = tunnels
	site.StartTLS()
	proxy := httptest.NewServer(tunnels)
	ts.Defer(func() { proxy.Close(); site.Close(); _ = log.Close() })

	authority := filepath.Join(work, "ca.pem")
	ts.Check(os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate[0]}), 0o666))
	ts.Setenv("SSL_CERT_FILE", authority)
	ts.Setenv("HTTPS_PROXY", proxy.URL)
	ts.Setenv("NO_PROXY", "127.0.0.1")
}

func selfSigned(ts *testscript.TestScript, host string) tls.Certificate {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	ts.Check(err)
	template := &x509.Certificate{DNSNames: []string{host}, NotAfter: time.Now().Add(time.Hour)}
	template.Subject.CommonName = host
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	ts.Check(err)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}
}

// tunnels is a proxy whose connections, wherever they ask to go, come out of a listener.
type tunnels struct {
	net.Listener
	opened chan net.Conn
	closed chan struct{}
	once   sync.Once
}

func (t *tunnels) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	fmt.Fprint(conn, "HTTP/1.1 200 OK\r\n\r\n")
	select {
	case t.opened <- conn:
	case <-t.closed:
		_ = conn.Close()
	}
}

func (t *tunnels) Accept() (net.Conn, error) {
	select {
	case conn := <-t.opened:
		return conn, nil
	case <-t.closed:
		return nil, net.ErrClosed
	}
}

func (t *tunnels) Close() error {
	t.once.Do(func() { close(t.closed) })
	return t.Listener.Close()
}
