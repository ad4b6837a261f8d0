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

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/wire"
)

// streams adds what the SDK's stateless handler lacks: a check of the Mcp-Param-* headers of tools that are not
// in its own list and, for clients before 2026-07-28, list_changed and cancellation.
// The session id that it hands out is stored nowhere, and only tells one client's request ids from another's.
type streams struct {
	gateway *Gateway
	stop    context.Context
	next    http.Handler
	calls   sync.Map // from callKey to context.CancelFunc
}

// A callKey names a call in flight: its session, and its request id as JSON.
type callKey struct{ session, id string }

// abandonedKey holds a context that ends when the client no longer wants the answer.
type abandonedKey struct{}

// untilAbandoned ends a call when its HTTP request does.
func untilAbandoned(ctx context.Context) (context.Context, func()) {
	request, overHTTP := ctx.Value(abandonedKey{}).(context.Context)
	if !overHTTP {
		return ctx, func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(request, cancel)
	return ctx, func() {
		stop()
		cancel()
	}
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
	// For clients before 2026-07-28 the SDK cannot end a call with its request, so the call has a context of its own.
	call, abandon := context.WithCancel(r.Context())
	defer abandon()
	ctx, endStream := context.WithCancel(context.WithValue(r.Context(), abandonedKey{}, call))
	defer endStream()

	stateless := r.Header.Get(wire.HeaderVersion) >= wire.Stateless
	method := r.Header.Get(wire.HeaderMethod)
	switch {
	case stateless && method == "subscriptions/listen":
		release := context.AfterFunc(s.stop, endStream) // it would keep a shutdown waiting
		defer release()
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
		if stateless && !s.checkHeaders(w, r, body) {
			return
		}
		if !stateless {
			forget := s.track(w, r.Header.Get(wire.HeaderSession), body, func() {
				endStream() // first, since a cancelled request gets no answer
				abandon()
			})
			defer forget()
		}
	}
	s.next.ServeHTTP(w, r.WithContext(ctx))
}

// refusal is the error for a request that never reaches the SDK.
func refusal(id []byte, code int, message string) []byte {
	const form = `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%s}}` + "\n"
	return fmt.Appendf(nil, form, cmp.Or(string(id), "null"), code, exact.AppendQuote(nil, message))
}

// track gives a new client its session id, and lets it cancel a call by a notification on another request.
func (s *streams) track(w http.ResponseWriter, session string, body []byte, cancel context.CancelFunc) (forget func()) {
	message, _ := exact.Members(body) // the SDK answers what is not a message
	switch method := exact.Text(message["method"]); {
	case method == "initialize":
		w.Header().Set(wire.HeaderSession, rand.Text())
	case method == "tools/call" && session != "":
		key := callKey{session, string(message["id"])}
		s.calls.Store(key, cancel)
		return func() { s.calls.Delete(key) }
	case method == "notifications/cancelled":
		params, _ := exact.Members(message["params"])
		if cancel, ok := s.calls.Load(callKey{session, string(params["requestId"])}); ok {
			cancel.(context.CancelFunc)()
		}
	}
	return func() {}
}

// announce serves the standalone stream, on which the only message is that the tools have changed.
func (s *streams) announce(w http.ResponseWriter, r *http.Request) {
	const event = "event: message\ndata: {\"jsonrpc\":\"2.0\",\"method\":\"notifications/tools/list_changed\"}\n\n"
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-cache")
	outdated := s.gateway.current(r.Context()).outdated
	for {
		if err := http.NewResponseController(w).Flush(); err != nil {
			return
		}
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
