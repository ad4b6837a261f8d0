package proxy

import (
	"compress/gzip"
	"compress/zlib"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/textproto"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

const api = "https://api.example.com/"

func TestTheBoundHostGetsTheValueInHeadersAndTheQuery(t *testing.T) {
	eachVersion(t, func(t *testing.T, http2 bool) {
		w, seen := newWorld(t, "api.example.com"), make(chan string, 1)
		w.serve(func(_ http.ResponseWriter, r *http.Request) {
			_, password, _ := r.BasicAuth()
			body, _ := io.ReadAll(r.Body)
			key := r.URL.Query().Get("key")
			seen <- fmt.Sprintln(r.Proto, password, r.Header.Get("X-Key"), key, r.URL.Path, string(body))
		})
		r := w.request(http.MethodPost, api+placeholder+"?q=5%&key="+placeholder, strings.NewReader(placeholder))
		r.SetBasicAuth("user", placeholder)
		r.Header.Set("X-Key", "token="+placeholder)
		if got := w.do(w.client(http2), r); got.status != http.StatusOK || (got.version == 2) != http2 {
			t.Fatalf("got %+v", got)
		}
		want := fmt.Sprintln("HTTP/2.0", value, "token="+value, value, "/"+placeholder, placeholder)
		if got := <-seen; got != want {
			t.Errorf("the host got %q, want %q", got, want)
		}
		w.wantBlocks()
	})
}

func TestNobodyElseGetsTheValue(t *testing.T) {
	refused := func(port uint16, reason Reason) []Block { return []Block{{"api.example.com", port, reason}} }
	for name, test := range map[string]struct {
		url     string
		prepare func(*world, *http.Request)
		blocks  []Block
	}{
		"another allowed host": {url: "https://other.example.com/"},
		"another port":         {url: "https://api.example.com:8443/"},
		"a redirect":           {url: api + "redirect"},
		"plain HTTP":           {url: "http://api.example.com/", blocks: refused(80, PlainText)},
		"a mismatched Host": {
			url: api, blocks: refused(443, MismatchedHost),
			prepare: func(_ *world, r *http.Request) { r.Host = "other.example.com" },
		},
		"a tunnel": {
			url: api, blocks: refused(443, MismatchedHost),
			prepare: func(_ *world, r *http.Request) { r.Method = http.MethodConnect },
		},
		"a bad certificate": {
			url: api, blocks: refused(443, BadCertificate),
			prepare: func(w *world, _ *http.Request) { w.transport.TLSClientConfig.RootCAs = x509.NewCertPool() },
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "*.example.com", "api.example.com:80", "api.example.com:8443")
			var reached atomic.Bool
			w.serve(func(rw http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/redirect" {
					http.Redirect(rw, r, "https://other.example.com/?"+r.URL.RawQuery, http.StatusFound)
					return
				}
				reached.Store(true)
				key := r.URL.Query().Get("key")
				if key != placeholder || strings.Contains(fmt.Sprint(r.Header), value) {
					t.Errorf("the host got %q and %v", key, r.Header)
				}
			})
			w.ports[8443] = w.ports[443]
			r := w.request(http.MethodGet, test.url+"?key="+placeholder, nil)
			if test.prepare != nil {
				test.prepare(w, r)
			}
			got := w.do(w.client(false), r)
			blocked := test.blocks != nil
			if reached.Load() == blocked || (got.status == http.StatusForbidden) != blocked {
				t.Errorf("reached the host: %v, with %+v", reached.Load(), got)
			}
			w.wantBlocks(test.blocks...)
		})
	}
}

func TestASecretOpensNoHost(t *testing.T) {
	w := newWorld(t)
	if _, err := w.connect(t.Context(), "tcp", "api.example.com:443"); err == nil {
		t.Error("connected")
	}
	w.wantBlocks(Block{"api.example.com", 443, NotGranted})
}

func TestAServerNameMustAgree(t *testing.T) {
	for _, host := range []string{"api.example.com", "plain.example.com"} {
		w := newWorld(t, host)
		w.serve(http.NotFound)
		conn, err := w.connect(t.Context(), "tcp", host+":443")
		check(t, err)
		if err := tls.Client(conn, w.trust("other.example.com")).Handshake(); err == nil {
			t.Errorf("%s: shook hands with another host", host)
		}
		w.wantBlocks(Block{host, 443, MismatchedHost})
	}
}

func TestRepliesAreRedacted(t *testing.T) {
	encoders := map[string]func(io.Writer) io.WriteCloser{
		"identity": func(w io.Writer) io.WriteCloser { return byteFlusher{w} },
		"gzip":     func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) },
		"deflate":  func(w io.Writer) io.WriteCloser { return zlib.NewWriter(w) },
	}
	eachVersion(t, func(t *testing.T, http2 bool) {
		w := newWorld(t, "api.example.com")
		w.serve(func(rw http.ResponseWriter, r *http.Request) {
			rw.Header().Set("X-Echo", value)
			rw.WriteHeader(http.StatusEarlyHints)
			rw.Header().Set("Trailer", "X-Last")
			rw.Header().Set("Content-Encoding", r.URL.Path[1:])
			body := encoders[r.URL.Path[1:]](rw)
			fmt.Fprint(body, value, " ", r.URL.RawQuery, " ", r.Header.Get("Authorization"), " ", value[:5])
			body.Close()
			rw.Header().Set("X-Last", value)
		})
		for encoding := range encoders {
			r := w.request(http.MethodGet, api+encoding+"?"+placeholder, nil)
			r.SetBasicAuth("user", placeholder)
			var early string
			trace := &httptrace.ClientTrace{Got1xxResponse: func(_ int, header textproto.MIMEHeader) error {
				early = header.Get("X-Echo")
				return nil
			}}
			got := w.do(w.client(http2), r.WithContext(httptrace.WithClientTrace(r.Context(), trace)))
			want := fmt.Sprint(placeholder, " ", placeholder, " ", r.Header.Get("Authorization"), " ", value[:5])
			if got.body != want {
				t.Errorf("%s: got %q, want %q", encoding, got.body, want)
			}
			header, trailer := got.header.Get("X-Echo"), got.trailer.Get("X-Last")
			if early != placeholder || header != placeholder || trailer != placeholder {
				t.Errorf("%s: got the hint %q and %+v", encoding, early, got)
			}
		}
	})
}

// A byteFlusher sends each byte in a chunk of its own.
type byteFlusher struct{ io.Writer }

func (f byteFlusher) Write(p []byte) (int, error) {
	for i := range p {
		if _, err := f.Writer.Write(p[i : i+1]); err != nil {
			return i, err
		}
		f.Writer.(http.Flusher).Flush()
	}
	return len(p), nil
}

func (byteFlusher) Close() error { return nil }

func TestAReplyThatCannotBeSearchedIsRefused(t *testing.T) {
	w := newWorld(t, "api.example.com")
	w.serve(func(rw http.ResponseWriter, r *http.Request) {
		if offered := r.Header.Get("Accept-Encoding"); offered != "identity" {
			t.Errorf("the host was offered %q", offered)
		}
		rw.Header().Set("Content-Encoding", "br")
	})
	r := w.request(http.MethodGet, api, nil)
	r.Header.Set("Accept-Encoding", "br, zstd")
	if got := w.do(w.client(true), r); got.status != http.StatusForbidden {
		t.Errorf("got %+v", got)
	}
	w.wantBlocks(Block{"api.example.com", 443, OpaqueReply})
}

func TestASchemeIsNoPartOfTheSecret(t *testing.T) {
	got := Secret{Value: "Bearer " + value, Placeholder: "Bearer " + placeholder}.WithoutScheme()
	if got.Value != value || got.Placeholder != placeholder {
		t.Errorf("got %+v", got)
	}
}

func TestAReplyCannotBringTheValueBackInDisguise(t *testing.T) {
	const hexValue, hexPlaceholder = "1a2b3c4d5e6f7a8b9C0D", "99887766554433221100"
	w := newWorld(t, "api.example.com")
	w.config.Secrets[0].Value, w.config.Secrets[0].Placeholder = hexValue, hexPlaceholder
	w.serve(func(rw http.ResponseWriter, r *http.Request) {
		got := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		switch {
		case r.Method == http.MethodTrace:
			_ = r.Header.Write(rw)
		case r.URL.Path == "/lower":
			fmt.Fprint(rw, strings.ToLower(got))
		case r.URL.Path == "/query":
			fmt.Fprint(rw, r.URL.Query().Get("q"))
		default:
			if other := r.Header.Get("X-Range"); other != "" {
				r.Header.Set("Range", other)
			}
			http.ServeContent(rw, r, "", time.Time{}, strings.NewReader(got))
		}
	})
	for name, test := range map[string]struct {
		method, path, header, text string
		status                     int
	}{
		"a range":             {"GET", "", "Range", "bytes=1-", http.StatusOK},
		"a host's own range":  {"GET", "", "X-Range", "bytes=1-", http.StatusForbidden},
		"several ranges":      {"GET", "", "X-Range", "bytes=0-0,1-", http.StatusForbidden},
		"TRACE":               {"TRACE", "", "Max-Forwards", "0", http.StatusOK},
		"lower case":          {"GET", "lower", "Accept", "*/*", http.StatusOK},
		"an unfinished octet": {"GET", "query?q=%4" + hexPlaceholder, "Accept", "*/*", http.StatusOK},
	} {
		r := w.request(test.method, api+test.path, nil)
		r.Header.Set("Authorization", "Bearer "+hexPlaceholder)
		r.Header.Set(test.header, test.text)
		if got := w.do(w.client(true), r); got.status != test.status || strings.Contains(got.body, hexValue[2:12]) {
			t.Errorf("%s: got %d %q", name, got.status, got.body)
		}
	}
}

func TestOtherEncodingsAreRefused(t *testing.T) {
	for name, text := range map[string]string{
		"Grpc-Encoding": "gzip", "Connect-Content-Encoding": "br", "Content-Type": "text/plain; charset=UTF-16LE",
	} {
		w := newWorld(t, "api.example.com")
		w.serve(func(rw http.ResponseWriter, _ *http.Request) { rw.Header().Set(name, text) })
		if got := w.do(w.client(true), w.request(http.MethodGet, api, nil)); got.status != http.StatusForbidden {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
