package testserver

// Under "keep-roots" a child asks for the roots only after these notifications, as the reference servers do.
// Its tool "kept-roots" returns what it was last told.
var promptsForRoots = []string{"notifications/initialized", "notifications/roots/list_changed"}

const keptRootsID = `"kept-roots"`

func (s *Server) takeReply(m *message) {
	if string(m.ID) == keptRootsID {
		s.keptRoots.Store(string(m.text))
		return
	}
	s.replies <- m.text
}
