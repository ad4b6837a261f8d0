package gateway

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/wire"
	"github.com/mcpctl/mcpctl/mcpclient"
)

// keepAlive is how long a stream stays silent at most. Proxies commonly drop one after 30 or 60 seconds.
const keepAlive = 15 * time.Second

// An endpoint serves the requests of known callers, in both eras: with a session for a client
// that sends initialize, and without for one of 2026-07-28. The SDK has a handler for each.
type endpoint struct {
	gateway             *Gateway
	stateful, stateless http.Handler
}

func (g *Gateway) newEndpoint() *endpoint {
	handler := func(stateless bool) http.Handler {
		return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return g.server }, &mcp.StreamableHTTPOptions{
			Stateless:                  stateless,
			DisableLocalhostProtection: true, // sameSite has that job, and knows of a proxy
			MaxRequestBodyBytes:        exact.MaxMessage,
			StreamKeepAlive:            keepAlive,
		})
	}
	return &endpoint{gateway: g, stateful: handler(false), stateless: handler(true)}
}

func (e *endpoint) ServeHTTP(plain http.ResponseWriter, r *http.Request) {
	w := &responseWriter{ResponseWriter: plain}
	body, err := io.ReadAll(http.MaxBytesReader(plain, r.Body, exact.MaxMessage))
	if err != nil {
		http.Error(w, "a request may have up to 64 MiB", http.StatusRequestEntityTooLarge)
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))

	switch {
	case r.Header.Get(wire.HeaderVersion) >= wire.Stateless:
		e.serveAlone(w, r, body)
	case r.Header.Get(wire.HeaderSession) != "":
		e.serveInSession(w, r, body)
	case exact.Text(exact.Lookup(body, "method")) == "initialize":
		e.stateful.ServeHTTP(w, r)
	default:
		e.serveAlone(w, r, body) // a script may call without any handshake
	}
}

// requestKey holds the context of an HTTP request that belongs to no session. The SDK hides its end.
type requestKey struct{}

// serveAlone serves a request that belongs to no session, and that ends when its client leaves.
func (e *endpoint) serveAlone(w http.ResponseWriter, r *http.Request, body []byte) {
	ctx, end := context.WithCancel(context.WithValue(r.Context(), requestKey{}, r.Context()))
	defer end()
	if r.Header.Get(wire.HeaderVersion) >= wire.Stateless {
		switch r.Header.Get(wire.HeaderMethod) {
		case methodListen:
			release := context.AfterFunc(e.gateway.stopping, end) // it would keep a shutdown waiting
			defer release()
		case "tools/call":
			if !e.checkHeaders(w, r, body) {
				return
			}
		}
	}
	e.stateless.ServeHTTP(w, r.WithContext(ctx))
}

func (e *endpoint) serveInSession(w *responseWriter, r *http.Request, body []byte) {
	visits := e.gateway.visits
	kind := inSession
	if r.Method == http.MethodGet {
		kind = listening
	}
	// To anyone but its caller, a session does not exist.
	v, leave := visits.resume(mcpclient.CallerOf(r.Context()), r.Header.Get(wire.HeaderSession), kind)
	if v == nil {
		http.Error(w, "there is no such session; start a new one with initialize", http.StatusNotFound)
		return
	}
	defer leave()

	ctx, end := context.WithCancel(r.Context())
	defer end()
	switch r.Method {
	case http.MethodDelete:
		visits.end(v)
		w.WriteHeader(http.StatusNoContent)
		return
	case http.MethodGet:
		release := context.AfterFunc(e.gateway.stopping, end) // it would keep a shutdown waiting
		defer release()
		stop := w.keepAlive(ctx) // the SDK does so only for the streams of requests
		defer stop()
	default:
		forget := v.track(body, end)
		defer forget()
	}
	e.stateful.ServeHTTP(w, r.WithContext(ctx))
}

// track ends the stream of a request that its client cancels. The SDK would stop the call, and still answer it.
func (v *visit) track(body []byte, end context.CancelFunc) (forget func()) {
	message, _ := exact.Members(body) // the SDK answers what is not a message
	id := string(message["id"])
	switch method := exact.Text(message["method"]); {
	case method == "notifications/cancelled":
		if end, open := v.requests.Load(string(exact.Lookup(message["params"], "requestId"))); open {
			end.(context.CancelFunc)()
		}
	case method != "" && id != "":
		if _, repeated := v.requests.LoadOrStore(id, end); !repeated {
			return func() { v.requests.Delete(id) }
		}
	}
	return func() {}
}

// refusal is the error for a request that never reaches the SDK.
func refusal(id []byte, code int, message string) []byte {
	const form = `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%s}}` + "\n"
	return fmt.Appendf(nil, form, cmp.Or(string(id), "null"), code, exact.AppendQuote(nil, message))
}
