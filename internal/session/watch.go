package session

import (
	"context"
	"net/http"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/wire"
)

// Watch asks the server to announce changes to its tools, where it has to be
// asked. Announcements are only hints, so a refusal is not an error.
func (s *Session) Watch() {
	tools, _ := exact.Members(s.greeting.Load().capabilities["tools"])
	r, isRemote := s.transport.(*remote)
	switch {
	case string(tools["listChanged"]) != "true":
	case s.stateless():
		s.work(func() error {
			params := []byte(`"notifications":{"toolsListChanged":true}`)
			_, _ = s.request(s.life, "subscriptions/listen", params, s.exchange(), nil)
			return nil
		})
	case isRemote && !s.opts.Endpoint.SSE:
		s.work(func() error {
			r.listen(s.life)
			return nil
		})
	}
}

// listen reads the standalone stream, which the SDK opens only for its own client.
func (r *remote) listen(ctx context.Context) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.session.opts.Endpoint.URL.String(), nil)
	if err != nil {
		return
	}
	request.Header.Set("Accept", "text/event-stream")
	if id := r.conn.SessionID(); id != "" {
		request.Header.Set(wire.HeaderSession, id)
	}
	response, err := r.client.Do(request)
	if err != nil {
		return
	}
	defer response.Body.Close()
	stream, ok := response.Body.(*events) // the guard has wrapped it, if it is a stream
	if !ok {
		return
	}
	for {
		next, err := stream.next()
		if err != nil {
			return
		}
		if next.message != nil {
			r.session.dispatch(next.message)
		}
	}
}
