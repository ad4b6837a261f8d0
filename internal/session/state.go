package session

// KeepsState reports whether the server can tie state to this connection: it is a child, or has a session.
func (s *Session) KeepsState() bool {
	r, isRemote := s.transport.(*remote)
	return !isRemote || s.opts.Endpoint.SSE || r.conn.SessionID() != ""
}
