package session

import (
	"context"
	"errors"
	"fmt"
)

// KeepsState reports whether the server can tie state to this connection: it is a child, or has a session.
func (s *Session) KeepsState() bool {
	r, isRemote := s.transport.(*remote)
	return !isRemote || s.opts.Endpoint.SSE || r.conn.SessionID() != ""
}

// AfterEnd calls f once the connection has ended, for whatever reason.
func (s *Session) AfterEnd(f func()) {
	s.work(func() error {
		<-s.life.Done()
		f()
		return nil
	})
}

// Err says why the connection has ended, with a child's exit status. It is nil while the session is alive.
func (s *Session) Err() error {
	err := context.Cause(s.life)
	if child, ok := s.transport.(*child); ok && errors.Is(err, errExited) {
		status, _ := child.exit()
		err = fmt.Errorf("%w%s", err, status)
	}
	return s.opts.Secrets.Error(err)
}
