package proxy

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/mcpctl/mcpctl/internal/model/confinement"
	"github.com/mcpctl/mcpctl/internal/wire/hosts"
)

const (
	value       = "tok/en+Real0123456789abcdef"
	placeholder = "PlaceholderOfAnotherLength01234567"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func patterns(t testing.TB, texts ...string) []hosts.Pattern {
	t.Helper()
	parsed, err := confinement.Patterns(texts)
	check(t, err)
	return parsed
}

// A world is a proxy whose every dial ends at a fixture on loopback, chosen by the port.
type world struct {
	*Proxy
	t        testing.TB
	ports    map[uint16]net.Addr
	resolved string // the address of every name
	via      *url.URL
	roots    *x509.CertPool
	direct   *httptest.Server

	mu     sync.Mutex
	blocks []Block
	dialed []string
}

// newWorld binds the secret to api.example.com, on ports 443 and 80.
func newWorld(t testing.TB, allowed ...string) *world {
	w := &world{t: t, ports: make(map[uint16]net.Addr), resolved: "203.0.113.1", roots: x509.NewCertPool()}
	p, err := New(Config{
		Hosts:   patterns(t, allowed...),
		Secrets: []Secret{{value, placeholder, patterns(t, "api.example.com", "api.example.com:80")}},
		Blocked: func(b Block) {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.blocks = append(w.blocks, b)
		},
		Upstream: Upstream{
			Lookup: func(context.Context, string, string) ([]netip.Addr, error) {
				return []netip.Addr{netip.MustParseAddr(w.resolved)}, nil
			},
			Dial:  w.dialFixture,
			Proxy: func(*http.Request) (*url.URL, error) { return w.via, nil },
			Roots: w.roots,
		},
	})
	check(t, err)
	t.Cleanup(p.Close)
	w.Proxy = p
	return w
}

func (w *world) dialFixture(ctx context.Context, network, address string) (net.Conn, error) {
	w.mu.Lock()
	w.dialed = append(w.dialed, address)
	w.mu.Unlock()
	fixture, ok := w.ports[netip.MustParseAddrPort(address).Port()]
	if !ok {
		return nil, errors.New("no fixture")
	}
	return new(net.Dialer).DialContext(ctx, network, fixture.String())
}

// serve puts handler on port 443, with a certificate for *.example.com, and on port 80.
func (w *world) serve(handler http.HandlerFunc) {
	plain := httptest.NewServer(handler)
	w.direct = httptest.NewUnstartedServer(handler)
	w.direct.EnableHTTP2, w.direct.Config.ErrorLog = true, silentLog()
	w.direct.TLS = &tls.Config{NextProtos: []string{"h2", "http/1.1"}}
	w.direct.StartTLS()
	w.t.Cleanup(func() {
		w.Close()
		plain.Close()
		w.direct.Close()
	})
	w.ports[80], w.ports[443] = plain.Listener.Addr(), w.direct.Listener.Addr()
	w.roots.AddCert(w.direct.Certificate())
}

// connect does what a confined server and its supervisor do between them.
func (w *world) connect(_ context.Context, _, address string) (net.Conn, error) {
	host, digits, _ := net.SplitHostPort(address)
	port, _ := strconv.Atoi(digits)
	addr, err := netip.ParseAddr(host)
	if err != nil {
		addr, _ = w.names.addressOf(host)
	}
	door, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	defer door.Close()
	theirs, err := net.Dial("tcp", door.Addr().String())
	if err != nil {
		return nil, err
	}
	w.t.Cleanup(func() { theirs.Close() })
	ours, err := door.AcceptTCP()
	if err != nil {
		return nil, err
	}
	return theirs, w.Serve(ours, netip.AddrPortFrom(addr, uint16(port)))
}

// trust is what a confined server trusts.
func (w *world) trust(serverName string) *tls.Config {
	roots := w.roots.Clone()
	roots.AppendCertsFromPEM(w.Authority())
	return &tls.Config{RootCAs: roots, ServerName: serverName}
}

func (w *world) client(http2 bool) *http.Client {
	transport := &http.Transport{DialContext: w.connect, TLSClientConfig: w.trust(""), ForceAttemptHTTP2: http2}
	return &http.Client{Transport: transport}
}

// request returns one that carries the placeholder.
func (w *world) request(method, address string, body io.Reader) *http.Request {
	r, err := http.NewRequestWithContext(w.t.Context(), method, address, body)
	check(w.t, err)
	r.Header.Set("Authorization", "Bearer "+placeholder)
	return r
}

// A result is a reply that was read to its end.
type result struct {
	status, version int
	header, trailer http.Header
	body            string
}

func (w *world) do(client *http.Client, r *http.Request) result {
	w.t.Helper()
	reply, err := client.Do(r)
	check(w.t, err)
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	check(w.t, err)
	return result{reply.StatusCode, reply.ProtoMajor, reply.Header, reply.Trailer, string(body)}
}

func (w *world) wantBlocks(want ...Block) {
	w.t.Helper()
	w.mu.Lock()
	defer w.mu.Unlock()
	if !slices.Equal(w.blocks, want) {
		w.t.Errorf("blocked %v, want %v", w.blocks, want)
	}
}

func eachVersion(t *testing.T, test func(t *testing.T, http2 bool)) {
	t.Run("HTTP1", func(t *testing.T) { test(t, false) })
	t.Run("HTTP2", func(t *testing.T) { test(t, true) })
}
