package session

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/wire"
)

// Watch asks the server to announce changes to its tools, where it has to be
// asked. Announcements are only hints, so a refusal is not an error.
func (s *Session) Watch() { s.watch() }

func (s *Session) announcesChanges() bool {
	return string(exact.Lookup(s.greeting.Load().capabilities["tools"], "listChanged")) == "true"
}

// lateness is how long after its handshake a server may still be finding its tools.
const lateness = 2 * time.Second

// AwaitTools is for a listing that lacks a tool, and that began after so many [Session.Changes]. It waits until
// another may have more, and reports false at once if the server announces nothing or has had its time.
func (s *Session) AwaitTools(ctx context.Context, changes uint64) bool {
	const pause = 10 * time.Millisecond
	deadline := s.greeting.Load().at.Add(lateness)
	if !s.announcesChanges() || time.Now().After(deadline) {
		return false
	}
	s.Watch()
	// At the deadline there is one more listing, since an announcement may have come before anyone listened.
	for s.Changes() == changes && time.Now().Before(deadline) {
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return false
		case <-s.life.Done():
			return false
		}
	}
	return true
}

func (s *Session) askForChanges() {
	switch {
	case !s.announcesChanges():
	case s.stateless():
		s.keepOpen(func() error {
			params := []byte(`"notifications":{"toolsListChanged":true}`)
			_, err := s.request(s.life, "subscriptions/listen", params, s.exchange(), nil)
			return err
		})
	default:
		s.standalone()
	}
}

// keepOpen listens again whenever a stream ends, unless the server has refused it.
func (s *Session) keepOpen(listen func() error) {
	const shortest, longest = time.Second, time.Minute
	s.work(func() error {
		for pause := shortest; ; pause = min(2*pause, longest) {
			start := time.Now()
			err := listen()
			if err == nil || declined(err) {
				return nil
			}
			if time.Since(start) > longest {
				pause = shortest
			}
			select {
			case <-time.After(pause):
				s.changes.Add(1) // one may have been announced meanwhile
			case <-s.life.Done():
				return nil
			}
		}
	})
}

// openStandalone starts to read the stream that belongs to no request, which the SDK opens only for its own client.
// The channel is closed when the server has answered, or at once where there is no such stream.
func (s *Session) openStandalone() <-chan struct{} {
	opened := make(chan struct{})
	done := sync.OnceFunc(func() { close(opened) })
	if r, isRemote := s.transport.(*remote); isRemote && !s.opts.Endpoint.SSE {
		time.AfterFunc(time.Second, done) // a proxy may hold the headers back
		s.keepOpen(func() error { return r.listen(done) })
	} else {
		done()
	}
	return opened
}

// awaitStandalone is for a call that may be asked something: many servers do so on that stream, and drop
// what they send before it is open.
func (s *Session) awaitStandalone(ctx context.Context) {
	select {
	case <-s.standalone():
	case <-ctx.Done():
	}
}

// listen reads the standalone stream to its end. It returns nil if the server has none.
func (r *remote) listen(answered func()) error {
	defer answered()
	request, err := http.NewRequestWithContext(r.session.life, http.MethodGet, r.session.opts.Endpoint.URL.String(), nil)
	if err != nil {
		return nil
	}
	request.Header.Set("Accept", "text/event-stream")
	if id := r.conn.SessionID(); id != "" {
		request.Header.Set(wire.HeaderSession, id)
	}
	response, err := r.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answered()
	if _, isStream := response.Body.(*events); !isStream {
		return nil
	}
	_, err = io.Copy(io.Discard, response.Body) // reading it is what dispatches its messages
	return cmp.Or(err, io.EOF)
}
