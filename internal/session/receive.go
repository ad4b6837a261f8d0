package session

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/state"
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
	switch m := message.(type) {
	case *jsonrpc.Request:
		s.trace("<", m)
		s.notice(m)
	case *answer:
		if m.doubtful {
			s.doubt(m)
		} else {
			s.deliver(m)
		}
	}
}

// dispatchFor dispatches what has come back over HTTP for a request, or for none if that is 0,
// and reports whether it holds the answer. There, an error without an id can only be that.
func (s *Session) dispatchFor(request int64, messages []jsonrpc.Message) (answered bool) {
	for _, message := range messages {
		if response, ok := message.(*answer); ok && request != 0 {
			if !response.ID.IsValid() && response.Error != nil {
				response.ID = idOf(request)
			}
			answered = answered || numberOf(response.ID) == request
		}
		s.dispatch(message)
	}
	return answered
}

// doubt delivers a response late, unless its request has another answer by then.
func (s *Session) doubt(response *answer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if x := s.pending[s.requestOf(response)]; x != nil {
		isFirst := x.doubtful == nil
		x.doubtful = response // a log comes before what it tells of
		if isFirst {
			time.AfterFunc(benefitOfDoubt, func() { s.settle(x) })
		}
	}
}

func (s *Session) settle(x *exchange) {
	s.mu.Lock()
	response := x.doubtful
	s.mu.Unlock()
	s.deliver(response)
}

// requestOf returns the id that a response answers. The caller holds s.mu.
func (s *Session) requestOf(response *answer) int64 {
	// Some servers refuse an unknown method without its id. In a handshake there is only one request.
	if !response.ID.IsValid() && response.Error != nil && s.greeting.Load().version == "" {
		return s.lastID
	}
	return numberOf(response.ID)
}

// deliver hands a request its first answer. A second one finds nobody waiting.
func (s *Session) deliver(response *answer) {
	s.trace("<", response.Response)
	s.mu.Lock()
	defer s.mu.Unlock()
	id := s.requestOf(response)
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
	unsaid := []state.Input{state.Elicitation, state.Sampling} // servers ask for roots as a matter of course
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
			if i := slices.IndexFunc(unsaid, func(in state.Input) bool { return in.Method() == request.Method }); i >= 0 {
				s.opts.Warn(s.opts.whyUnanswered(unsaid[i]))
				unsaid = slices.Delete(unsaid, i, i+1)
			}
			s.respond(response)
		}
	}
}

// whyUnanswered explains the error that a tool will most likely report.
func (o *Options) whyUnanswered(input state.Input) string {
	if slices.Contains(o.Forward, input) {
		return fmt.Sprintf("It made a request for %s that its caller did not answer, or that is not passed on.", input)
	}
	return fmt.Sprintf("It made a request for %s, which its forward does not name.", input)
}

func (s *Session) respond(response *jsonrpc.Response) {
	ctx, cancel := context.WithTimeout(s.life, s.opts.Timeout)
	defer cancel()
	_ = s.write(ctx, response, s.exchange()) // a dead connection shows elsewhere
}
