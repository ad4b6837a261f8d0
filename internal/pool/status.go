package pool

import "time"

// A Status is a snapshot of one server, over all its users.
type Status struct {
	Connections                 int
	InFlight, Waiting, Attached int

	// Failures counts the dials that have failed in a row for the user with the most, and Err is the last one's error.
	Failures int
	Err      error
	RetryAt  time.Time
}

// Status returns a snapshot of one server.
func (p *Pool[C]) Status(server string) Status {
	p.mu.Lock()
	defer p.mu.Unlock()
	srv := p.server(server)
	status := Status{InFlight: srv.inFlight, Attached: srv.attached}
	for _, s := range srv.slots {
		status.Waiting += s.waiting.Len()
		if s.isConnected() {
			status.Connections++
		}
		if s.failures > status.Failures {
			status.Failures, status.Err, status.RetryAt = s.failures, s.failure, s.retryAt
		}
	}
	return status
}

// Open returns the connections to a server that calls may get. Any of them may be closed at any moment.
func (p *Pool[C]) Open(server string) []C {
	p.mu.Lock()
	defer p.mu.Unlock()
	var open []C
	for _, s := range p.server(server).slots {
		if s.isConnected() {
			open = append(open, s.current.conn)
		}
	}
	return open
}

func (s *slot[C]) isConnected() bool {
	return s.current != nil && s.current.open && s.current.conn.Alive()
}
