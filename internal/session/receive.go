package session

import (
	"context"
	"strconv"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// receive reads until the connection fails.
func (s *Session) receive() error {
	for {
		message, err := s.transport.Read(s.life)
		if err != nil {
			return err
		}
		s.dispatch(message)
	}
}

func (s *Session) dispatch(message jsonrpc.Message) {
	s.trace("<", message)
	switch m := message.(type) {
	case *jsonrpc.Response:
		s.deliver(m)
	case *jsonrpc.Request:
		s.notice(m)
	}
}

// deliver hands a request its first answer. A second one finds nobody waiting.
func (s *Session) deliver(response *jsonrpc.Response) {
	id, _ := response.ID.Raw().(int64)
	s.mu.Lock()
	defer s.mu.Unlock()
	if x := s.pending[id]; x != nil {
		delete(s.pending, id)
		x.answer <- response
	} else if id <= 0 || id > s.lastID {
		s.strays.Store(true)
	}
}

// notice never blocks: what a server floods us with is dropped.
func (s *Session) notice(request *jsonrpc.Request) {
	switch {
	case request.IsCall():
		s.ask(request)
	case request.Method == methodToolsChanged:
		s.changes.Add(1)
	case request.Method == "notifications/progress":
		members, _ := exact.Members(request.Params)
		id, _ := strconv.ParseInt(string(members["progressToken"]), 10, 64)
		s.mu.Lock()
		defer s.mu.Unlock()
		if x := s.pending[id]; x != nil {
			offer(x.progress, []byte(request.Params))
		}
	}
}

// offer sends value if there is room for it.
func offer[T any](to chan<- T, value T) {
	select {
	case to <- value:
	default:
	}
}

// decline answers pings, and refuses the other requests that no caller answers.
func (s *Session) decline() error {
	for {
		select {
		case <-s.life.Done():
			return nil
		case request := <-s.unanswerable:
			response := &jsonrpc.Response{ID: request.ID}
			if request.Method == "ping" {
				response.Result = []byte("{}")
			} else {
				const message = "not supported by this client"
				response.Error = &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: message}
			}
			s.respond(response)
		}
	}
}

func (s *Session) respond(response *jsonrpc.Response) {
	ctx, cancel := context.WithTimeout(s.life, s.opts.Timeout)
	defer cancel()
	_ = s.write(ctx, response, s.exchange()) // a dead connection shows elsewhere
}
