package testserver

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

var recordedHeader = regexp.MustCompile(`^(Mcp-|X-|Trace|Authorization$)`)

// Handler serves Streamable HTTP at /mcp, the older transport at /sse, and an OAuth issuer.
func (s *Server) Handler(latency time.Duration) http.Handler {
	h := &handler{Server: s, issuer: &issuer{Server: s}}
	mux := http.NewServeMux()
	mux.HandleFunc("/mcp", h.guarded(h.streamable))
	mux.HandleFunc("GET /sse", h.guarded(h.events))
	mux.HandleFunc("POST /messages", h.guarded(h.messages))
	h.issuer.route(mux)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var headers []string
		for _, name := range slices.Sorted(maps.Keys(r.Header)) {
			if recordedHeader.MatchString(name) {
				headers = append(headers, name+"="+r.Header.Get(name))
			}
		}
		s.record("HTTP %s %s %s", r.Method, r.URL.RequestURI(), strings.Join(headers, " "))
		time.Sleep(latency)
		mux.ServeHTTP(w, r)
	})
}

type handler struct {
	*Server
	issuer   *issuer
	sessions sync.Map // to the peer of an SSE stream
}

// guarded checks the token, and plays the faults that come before any message is read.
func (h *handler) guarded(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		switch script := h.script(); {
		case h.has("redirect"), h.has("redirect-calls") && r.Header.Get("Mcp-Method") == "tools/call":
			http.Redirect(w, r, script.Target+"/mcp", http.StatusTemporaryRedirect)
		case h.has("garbage"):
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprintln(w, token, "is not valid")
		case script.Token != "" && token != script.Token, h.has("oauth") && !h.issuer.valid(token):
			w.Header().Set("WWW-Authenticate", `Bearer scope="read"`)
			w.WriteHeader(http.StatusUnauthorized)
			text := quote("bad token " + token + " for " + r.URL.String())
			fmt.Fprintf(w, `{"jsonrpc":"2.0","id":null,"error":{"code":-32001,"message":%s}}`, text)
		default:
			next(w, r)
		}
	}
}

// abort breaks the connection of the request that is being handled.
func abort() { panic(http.ErrAbortHandler) }

// eventPeer sends each message as a server-sent event.
func eventPeer(w http.ResponseWriter) peer {
	w.Header().Set("Content-Type", "text/event-stream")
	var mu sync.Mutex
	return peer{drop: abort, send: func(parts ...[]byte) {
		mu.Lock()
		defer mu.Unlock()
		fmt.Fprintf(w, "event: message\ndata: %s\n\n", bytes.Join(parts, nil))
		_ = http.NewResponseController(w).Flush()
	}}
}

func (h *handler) streamable(w http.ResponseWriter, r *http.Request) {
	m := new(message)
	if r.Method != http.MethodPost {
		w.WriteHeader(http.StatusMethodNotAllowed)
		return
	}
	if err := json.NewDecoder(r.Body).Decode(m); err != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	isStateless := h.script().Protocol == stateless
	session := r.Header.Get("Mcp-Session-Id")
	_, known := h.sessions.Load(session)
	switch {
	case m.Method == "server/discover" && h.has("unavailable"):
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	case m.Method == "initialize":
		session = rand.Text()
		h.sessions.Store(session, nil)
		w.Header().Set("Mcp-Session-Id", session)
	case !isStateless && session == "":
		w.WriteHeader(http.StatusBadRequest)
		return
	case !isStateless && !known:
		w.WriteHeader(http.StatusNotFound)
		return
	case m.Params.Name == "expire":
		h.sessions.Clear()
		h.issuer.tokens.Clear()
	case m.Params.Name == "forbidden":
		h.record("tools/call forbidden")
		w.WriteHeader(http.StatusForbidden)
		return
	}

	switch {
	case m.ID == nil, m.Method == "":
		h.handle(m, peer{})
		w.WriteHeader(http.StatusAccepted)
	case h.has("json"):
		w.Header().Set("Content-Type", "application/json")
		h.handle(m, peer{drop: abort, send: func(parts ...[]byte) { _, _ = w.Write(bytes.Join(parts, nil)) }})
	default:
		h.handle(m, eventPeer(w))
		if m.Params.Name == "hang" || m.Method == "subscriptions/listen" {
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
			h.record("stream closed")
		}
	}
}

// events serves the stream of the older transport, which carries the answers to what is posted to /messages.
func (h *handler) events(w http.ResponseWriter, r *http.Request) {
	session := rand.Text()
	queue := make(chan []byte, 16)
	h.sessions.Store(session, peer{
		drop: func() { close(queue) },
		send: func(parts ...[]byte) { queue <- bytes.Join(parts, nil) },
	})
	out := eventPeer(w)
	fmt.Fprintf(w, "event: endpoint\ndata: %s/messages?session=%s\n\n", h.script().Target, session)
	fmt.Fprint(w, "event: ping\ndata: not JSON\n\n")
	_ = http.NewResponseController(w).Flush()
	for {
		select {
		case text, open := <-queue:
			if !open {
				return
			}
			out.send(text)
		case <-r.Context().Done():
			return
		}
	}
}

func (h *handler) messages(w http.ResponseWriter, r *http.Request) {
	m := new(message)
	p, known := h.sessions.Load(r.URL.Query().Get("session"))
	err := json.NewDecoder(r.Body).Decode(m)
	if !known || err != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	h.handle(m, p.(peer))
	w.WriteHeader(http.StatusAccepted)
}
