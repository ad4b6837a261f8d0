package gateway

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/wire"
)

const headerSession = "Mcp-Session-Id"

// streams adds what the SDK's stateless handler lacks: a check of Mcp-Param-* headers
// and, for clients before 2026-07-28, list_changed and cancellation. The session id that it hands
// out is stored nowhere, and only tells one client's request ids from another's.
type streams struct {
	gateway *Gateway
	stop    context.Context
	next    http.Handler
	calls   sync.Map // session and request id, to its context.CancelFunc
}

type abandonedKey struct{}

// untilAbandoned ends a call when its HTTP request does.
func untilAbandoned(ctx context.Context) (context.Context, func()) {
	request, overHTTP := ctx.Value(abandonedKey{}).(context.Context)
	if !overHTTP {
		return ctx, func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(request, cancel)
	return ctx, func() { stop(); cancel() }
}

// stallLimit is how long a client may take to accept one write. The stream of one that has stopped reading then ends.
const stallLimit = 30 * time.Second

// An impatientWriter gives each write [stallLimit], however long the stream lasts.
type impatientWriter struct{ http.ResponseWriter }

func (w impatientWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w impatientWriter) Write(p []byte) (int, error) {
	const piece = 1 << 20 // a large result is no stall
	written := 0
	for chunk := range slices.Chunk(p, piece) {
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(stallLimit)) // net/http supports it
		n, err := w.ResponseWriter.Write(chunk)
		written += n
		if err != nil {
			return written, err
		}
	}
	return written, nil
}

func (s *streams) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w = impatientWriter{w}
	call, cancel := context.WithCancel(r.Context())
	defer cancel()
	ctx, end := context.WithCancel(context.WithValue(r.Context(), abandonedKey{}, call))
	defer end()

	stateless, method := r.Header.Get("Mcp-Protocol-Version") >= wire.Stateless, r.Header.Get("Mcp-Method")
	switch {
	case stateless && method == "subscriptions/listen":
		defer context.AfterFunc(s.stop, end)() // it would keep a shutdown waiting
	case !stateless && r.Method == http.MethodGet:
		s.announce(w, r)
		return
	case r.Method == http.MethodPost && (!stateless || method == "tools/call"):
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, exact.MaxMessage))
		if err != nil {
			http.Error(w, "a request may have up to 64 MiB", http.StatusRequestEntityTooLarge)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		if !stateless {
			defer s.track(w, r.Header.Get(headerSession), body, func() { end(); cancel() })() // a cancelled request gets no answer
		} else if !s.checkHeaders(w, r, body) {
			return
		}
	}
	s.next.ServeHTTP(w, r.WithContext(ctx))
}

// checkHeaders refuses headers that differ from the arguments, since a proxy in front may have acted on them.
func (s *streams) checkHeaders(w http.ResponseWriter, r *http.Request, body []byte) bool {
	given := r.Header
	headers := s.gateway.current(r.Context()).headers[given.Get("Mcp-Name")] // the SDK compares that name with the body
	if headers == nil {
		return true
	}
	message, _ := exact.Parse(body, exact.Lenient) // the gate refuses repeated arguments
	for _, header := range headers {
		name := wire.HeaderParam + header.Name
		want, present := header.Value(message.At("/params/arguments"))
		if got, err := wire.DecodeHeader(given.Get(name)); err != nil || got != want || present != (len(given.Values(name)) == 1) {
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(http.StatusBadRequest)
			_, _ = w.Write(refusal(message.Get("id").JSON(), mcp.CodeHeaderMismatch, "the header "+name+" does not match the arguments"))
			return false
		}
	}
	return true
}

// refusal is the error for a request that never reaches the SDK.
func refusal(id []byte, code int, message string) []byte {
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%s}}`+"\n", cmp.Or(string(id), "null"), code, exact.AppendQuote(nil, message))
}

func (s *streams) track(w http.ResponseWriter, session string, body []byte, cancel context.CancelFunc) (forget func()) {
	message, _ := exact.Members(body) // the SDK answers what is not a message
	switch method := exact.Text(message["method"]); {
	case method == "initialize":
		w.Header().Set(headerSession, rand.Text())
	case method == "tools/call" && session != "":
		key := [2]string{session, string(message["id"])}
		s.calls.Store(key, cancel)
		return func() { s.calls.Delete(key) }
	case method == "notifications/cancelled":
		params, _ := exact.Members(message["params"])
		if cancel, ok := s.calls.Load([2]string{session, string(params["requestId"])}); ok {
			cancel.(context.CancelFunc)()
		}
	}
	return func() {}
}

func (s *streams) announce(w http.ResponseWriter, r *http.Request) {
	const event = "event: message\ndata: {\"jsonrpc\":\"2.0\",\"method\":\"notifications/tools/list_changed\"}\n\n"
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-cache")
	outdated := s.gateway.current(r.Context()).outdated
	for http.NewResponseController(w).Flush() == nil {
		select {
		case <-outdated:
			outdated = s.gateway.current(r.Context()).outdated
			_, _ = io.WriteString(w, event) // the flush reports a failure
		case <-r.Context().Done():
			return
		case <-s.stop.Done():
			return
		}
	}
}
