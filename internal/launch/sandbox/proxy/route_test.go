package proxy

import (
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"testing"

	"golang.org/x/net/dns/dnsmessage"

	"github.com/mcpctl/mcpctl/internal/rescue"
)

// echo greets one client on port 25, and when that has finished, repeats what it said.
func (w *world) echo() {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	check(w.t, err)
	w.t.Cleanup(func() { l.Close() })
	w.ports[25] = l.Addr()
	rescue.Go(func() error {
		conn, err := l.Accept()
		if err != nil {
			return err
		}
		defer conn.Close()
		fmt.Fprint(conn, "hello ")
		said, _ := io.ReadAll(conn)
		_, err = conn.Write(said)
		return err
	})
}

// talk returns all that comes back for text.
func (w *world) talk(address, text string) string {
	conn, err := w.connect(w.t.Context(), "tcp", address)
	if err != nil {
		return ""
	}
	fmt.Fprint(conn, text)
	_ = conn.(*net.TCPConn).CloseWrite()
	heard, _ := io.ReadAll(conn)
	return string(heard)
}

// The addresses here are never dialed: the world leads every dial to its own fixture.
func TestWhereANameMayLead(t *testing.T) {
	for _, test := range []struct {
		pattern, host, resolved string
		refused                 Reason
	}{
		{"*.example.com:25", "a.example.com", "203.0.113.1", ""},
		{"*.example.com:25", "a.example.com", "10.0.0.5", PrivateAddress},
		{"*.example.com:25", "a.example.com", "::ffff:127.0.0.1", PrivateAddress},
		{"*.example.com:25", "a.example.com", "0.0.0.0", PrivateAddress},
		{"*.example.com:25", "a.example.com", "100.64.0.1", PrivateAddress},
		{"*.example.com:25", "a.example.com", "fd12::1", PrivateAddress},
		{"*.example.com:25", "a.example.com", "64:ff9b::10.0.0.5", PrivateAddress},
		{"a.example.com:25", "a.example.com", "10.0.0.5", ""},
		{"a.example.com:25", "a.example.com", "169.254.0.1", LinkLocal},
		{"a.example.com:25", "a.example.com", "fe80::1", LinkLocal},
		{"a.example.com:26", "a.example.com", "203.0.113.1", NotGranted},
		{"a.example.com:25", "203.0.113.1", "203.0.113.1", NotGranted},
		{"a.example.com:25", "169.254.0.1", "", LinkLocal},
		{"10.0.0.5:25", "10.0.0.5", "", ""},
		{"[::1]:25", "::1", "", ""},
		{"localhost:25", "::1", "", ""},
		{"localhost:25", "127.0.0.2", "", NotGranted},
	} {
		t.Run(fmt.Sprint(test), func(t *testing.T) {
			w := newWorld(t, test.pattern)
			w.resolved = test.resolved
			w.echo()
			address := net.JoinHostPort(test.host, "25")
			heard := w.talk(address, "\x16binary")
			if test.refused == "" {
				if heard != "hello \x16binary" {
					t.Errorf("heard %q", heard)
				}
				return
			}
			w.talk(address, "again")
			w.wantBlocks(Block{test.host, 25, test.refused})
			if _, ok := w.blocks[0].Grant(); ok == (test.refused == LinkLocal) || len(w.dialed) > 0 {
				t.Errorf("can be granted: %v; dialed %v", ok, w.dialed)
			}
		})
	}
}

func TestPlainHTTPMustNameAnAllowedHost(t *testing.T) {
	w := newWorld(t, "web.example.com:80")
	w.serve(func(rw http.ResponseWriter, r *http.Request) { fmt.Fprint(rw, r.Host) })
	got := w.do(w.client(false), w.request(http.MethodGet, "http://web.example.com/", nil))
	if got.body != "web.example.com" {
		t.Errorf("got %+v", got)
	}
	if heard := w.talk("web.example.com:80", "GET / HTTP/1.1\r\nHost: other.example.com\r\n\r\n"); heard != "" {
		t.Errorf("heard %q", heard)
	}
	w.wantBlocks(Block{"web.example.com", 80, MismatchedHost})
}

func TestOurOwnProxyIsUsed(t *testing.T) {
	upstream := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") != "Basic "+encodeBasic("user:word") {
			rw.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		conn, _, _ := http.NewResponseController(rw).Hijack()
		defer conn.Close()
		fmt.Fprint(conn, "HTTP/1.1 200 OK\r\n\r\n", r.Method, " ", r.Host)
	}))
	defer upstream.Close()
	through := func(user *url.Userinfo, resolved string) *world {
		w := newWorld(t, "*.example.com:25")
		w.via, w.ports[3128] = &url.URL{Scheme: "http", User: user, Host: "192.0.2.1:3128"}, upstream.Listener.Addr()
		w.resolved = resolved
		return w
	}
	known := url.UserPassword("user", "word")
	if heard := through(known, "203.0.113.1").talk("a.example.com:25", ""); heard != "CONNECT a.example.com:25" {
		t.Errorf("heard %q", heard)
	}
	for reason, w := range map[Reason]*world{
		ProxyFailed: through(nil, "203.0.113.1"), PrivateAddress: through(known, "10.0.0.5"),
	} {
		w.talk("a.example.com:25", "")
		w.wantBlocks(Block{"a.example.com", 25, reason})
	}
}

func queryFor(t testing.TB, name string, kind dnsmessage.Type) []byte {
	t.Helper()
	question := dnsmessage.Question{Name: dnsmessage.MustNewName(name), Type: kind, Class: dnsmessage.ClassINET}
	query, err := (&dnsmessage.Message{Questions: []dnsmessage.Question{question}}).Pack()
	check(t, err)
	return query
}

func TestNamesGetAddressesOfTheirOwn(t *testing.T) {
	d := newDirectory(patterns(t, "db:5432", "198.18.0.2"))
	d.searched = ".office.test"
	for _, test := range []struct {
		name string
		kind dnsmessage.Type
		want string
	}{
		{"a.example.com.", dnsmessage.TypeA, "RCodeSuccess 198.18.0.1"},
		{"b.example.com.", dnsmessage.TypeA, "RCodeSuccess 198.18.0.3"},
		{"A.Example.com.", dnsmessage.TypeA, "RCodeSuccess 198.18.0.1"},
		{"a.example.com.", dnsmessage.TypeAAAA, "RCodeSuccess"},
		{"localhost.", dnsmessage.TypeA, "RCodeSuccess 127.0.0.1"},
		{"db.office.test.", dnsmessage.TypeA, "RCodeNameError"},
		{"\x1b[2J.example.com.", dnsmessage.TypeA, "RCodeNameError"},
	} {
		packed, err := d.answer(queryFor(t, test.name, test.kind))
		check(t, err)
		var reply dnsmessage.Message
		check(t, reply.Unpack(packed))
		got := reply.RCode.String()
		for _, answer := range reply.Answers {
			got += " " + netip.AddrFrom4(answer.Body.(*dnsmessage.AResource).A).String()
		}
		if got != test.want {
			t.Errorf("%q: got %s, want %s", test.name, got, test.want)
		}
	}
}

func TestBlocksAreBounded(t *testing.T) {
	w := newWorld(t)
	for i := range mostBlocks + 1 {
		w.report(Block{fmt.Sprint("host", i), 443, NotGranted})
	}
	if len(w.blocks) != mostBlocks {
		t.Errorf("%d blocks were reported", len(w.blocks))
	}
}

func TestAFullProxyDialsNothing(t *testing.T) {
	w := newWorld(t, "localhost:25")
	w.echo()
	for w.enter() == nil {
		defer w.leave()
	}
	if _, err := w.connect(t.Context(), "tcp", "localhost:25"); err == nil || len(w.dialed) > 0 {
		t.Errorf("got %v, and dialed %v", err, w.dialed)
	}
}

func TestEverySpellingOfAnAddressHasItsScope(t *testing.T) {
	for want, addrs := range map[scope][]string{
		public:  {"203.0.113.1", "2001:db8::1", "64:ff9b::203.0.113.1", "2002:cb00:7101::1"},
		private: {"::", "::10.0.0.5", "::ffff:0:10.0.0.5", "2002:a00:5::1", "2001::1", "64:ff9b:1::1", "ff02::1"},
		linkLocal: {
			"::ffff:169.254.0.1", "::169.254.0.1", "64:ff9b::169.254.0.1", "64:ff9b:1::169.254.0.1", "2002:a9fe:1::",
			"fe80::1%lo", "fd00:ec2::254", "fd00:ec2::23", "fd20:ce::254", "100.100.100.200", "168.63.129.16",
		},
	} {
		for _, addr := range addrs {
			if got := scopeOf(netip.MustParseAddr(addr)); got != want {
				t.Errorf("%s: got scope %d, want %d", addr, got, want)
			}
		}
	}
}

func TestAnUnusualOpeningIsJudgedToo(t *testing.T) {
	hello := helloTo("other.example.com")
	withVersion := func(minor byte) string { return string([]byte{tlsHandshake, 3, minor}) + hello[3:] }
	for name, opening := range map[string]string{
		"the oldest record version": withVersion(0),
		"an unknown record version": withVersion(9),
		"bare line feeds":           "GET / HTTP/1.1\nHost: other.example.com\n\n",
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "a.example.com:25")
			w.echo()
			w.talk("a.example.com:25", opening)
			w.wantBlocks(Block{"a.example.com", 25, MismatchedHost})
		})
	}
}

// helloTo returns the start of a TLS handshake.
func helloTo(name string) string {
	var hello strings.Builder
	_ = tls.Client(recorder{said: &hello}, &tls.Config{ServerName: name}).Handshake()
	return hello.String()
}

// A recorder keeps what is written to it, and never answers.
type recorder struct {
	net.Conn
	said io.Writer
}

func (r recorder) Write(p []byte) (int, error) { return r.said.Write(p) }
func (recorder) Read([]byte) (int, error)      { return 0, io.EOF }
