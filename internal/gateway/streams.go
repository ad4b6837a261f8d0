package gateway

import (
	"bytes"
	"context"
	"crypto/rand"
	"io"
	"net/http"
	"sync"

	"github.com/mcpctl/mcpctl/internal/exact"
)

const headerSession = "Mcp-Session-Id"

// streams gives clients before 2026-07-28 two things that the SDK's stateless
// handler does not: list_changed, and cancellation. The session id that it hands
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

func (s *streams) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	call, cancel := context.WithCancel(r.Context())
	defer cancel()
	ctx, end := context.WithCancel(context.WithValue(r.Context(), abandonedKey{}, call))
	defer end()

	stateless := r.Header.Get("Mcp-Protocol-Version") >= firstStateless
	switch {
	case stateless && r.Header.Get("Mcp-Method") == "subscriptions/listen":
		defer context.AfterFunc(s.stop, end)() // it would keep a shutdown waiting
	case stateless:
	case r.Method == http.MethodGet:
		s.announce(w, r)
		return
	case r.Method == http.MethodPost:
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequest))
		if err != nil {
			http.Error(w, "a request may have up to 64 MiB", http.StatusRequestEntityTooLarge)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		defer s.track(w, r.Header.Get(headerSession), body, func() { end(); cancel() })() // a cancelled request gets no answer
	}
	s.next.ServeHTTP(w, r.WithContext(ctx))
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
	outdated := s.gateway.current().outdated
	for http.NewResponseController(w).Flush() == nil {
		select {
		case <-outdated:
			outdated = s.gateway.current().outdated
			_, _ = io.WriteString(w, event) // the flush reports a failure
		case <-r.Context().Done():
			return
		case <-s.stop.Done():
			return
		}
	}
}
