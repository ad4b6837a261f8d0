package proxy

import (
	"crypto/tls"
	"errors"
	"net/http"
	"net/http/httptrace"
	"net/http/httputil"
	"net/textproto"
	"net/url"
	"strconv"
	"strings"
)

// An exchange forwards the requests of one connection to the host of a secret. It follows no
// redirect: the server does, by a new connection, and with only its placeholder.
type exchange struct {
	proxy   *Proxy
	to      destination
	secure  bool
	secrets []Secret
}

func (e *exchange) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := e.proxy.enter(); err != nil {
		e.fail(w, r, err)
		return
	}
	defer e.proxy.leave()
	if !e.addressedBy(r) {
		e.fail(w, r, e.proxy.refuse(e.to, MismatchedHost))
		return
	}

	header := r.Header.Clone()
	swap := newSwap(e.secrets)
	query := swap.request(header, r.URL.RawQuery)
	if swap.used && !e.secure {
		e.fail(w, r, e.proxy.refuse(e.to, PlainText))
		return
	}
	redactor := newRedactor(swap.undo)
	forward := &httputil.ReverseProxy{
		Rewrite: func(pr *httputil.ProxyRequest) {
			pr.Out.URL.Scheme, pr.Out.URL.Host, pr.Out.URL.RawQuery = e.scheme(), e.to.address(), query
			askForReadableReply(pr.Out.Header)
		},
		ModifyResponse: func(reply *http.Response) error {
			if err := redactReply(reply, redactor); err != nil {
				return errors.Join(err, e.proxy.refuse(e.to, OpaqueReply))
			}
			return nil
		},
		Transport:     interimRedactor{e.proxy.transport, redactor},
		FlushInterval: -1,
		ErrorHandler:  e.fail,
		ErrorLog:      silentLog(),
	}
	swapped := r.WithContext(r.Context())
	swapped.Header = header
	// A host may answer while the request is still being sent. HTTP/2 allows that anyway.
	_ = http.NewResponseController(w).EnableFullDuplex()
	forward.ServeHTTP(w, swapped)
}

func (e *exchange) scheme() string {
	if e.secure {
		return "https"
	}
	return "http"
}

// addressedBy reports whether r is for the host that was connected to, and asks it for no tunnel to another.
func (e *exchange) addressedBy(r *http.Request) bool {
	named := url.URL{Host: r.Host}
	samePort := named.Port() == "" || named.Port() == strconv.Itoa(int(e.to.port))
	return e.to.isHost(named.Hostname()) && samePort && r.Method != http.MethodConnect && r.URL.Opaque == ""
}

// fail answers in our own words, because an error of the transport may quote the request or the reply.
func (e *exchange) fail(w http.ResponseWriter, _ *http.Request, err error) {
	if _, unverified := errors.AsType[*tls.CertificateVerificationError](err); unverified {
		err = e.proxy.refuse(e.to, BadCertificate)
	}
	if refused, ok := errors.AsType[refusal](err); ok {
		http.Error(w, "mcpctl: "+refused.Error(), http.StatusForbidden)
		return
	}
	http.Error(w, "mcpctl: the sandbox got no answer from "+e.to.address(), http.StatusBadGateway)
}

// askForReadableReply withdraws every offer that would hide a secret in the reply.
func askForReadableReply(header http.Header) {
	encoding := "identity"
	if strings.Contains(header.Get("Accept-Encoding"), "gzip") {
		encoding = "gzip"
	}
	header.Set("Accept-Encoding", encoding)
	for _, offer := range []string{
		"Accept-Charset", "Grpc-Accept-Encoding", "Connect-Accept-Encoding", "Sec-WebSocket-Extensions",
	} {
		header.Del(offer)
	}
	// A range of bytes could cut a secret in two, and a host may always send the whole. Other units count records.
	if strings.Contains(lowerField(header, "Range"), "bytes") {
		header.Del("Range")
		header.Del("If-Range")
	}
	if !strings.EqualFold(header.Get("Upgrade"), "websocket") {
		header.Del("Upgrade")
		header.Del("Connection")
	}
}

// An interimRedactor redacts 1xx replies, which a ReverseProxy passes on without ModifyResponse.
type interimRedactor struct {
	transport http.RoundTripper
	redactor  *redactor
}

func (t interimRedactor) RoundTrip(r *http.Request) (*http.Response, error) {
	// The hook that is added last is called first.
	trace := &httptrace.ClientTrace{Got1xxResponse: func(_ int, header textproto.MIMEHeader) error {
		t.redactor.header(http.Header(header))
		return nil
	}}
	return t.transport.RoundTrip(r.WithContext(httptrace.WithClientTrace(r.Context(), trace)))
}
