package session

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/internal/wire"
	"github.com/mcpctl/mcpctl/state"
)

// An Answerer returns the result of a server's request for input. Its error is not shown to the server.
type Answerer func(ctx context.Context, input state.Input, params []byte) ([]byte, error)

// questions holds the requests for input of a server before 2026-07-28. They do not say which call
// they belong to, so any call in flight may take one: a connection that forwards has only one caller.
type questions struct {
	queue chan question

	mu        sync.Mutex
	attending int       // calls that take questions
	open      int       // questions that a caller is working on
	answered  time.Time // when the last was closed
}

type question struct {
	*jsonrpc.Request
	input state.Input
}

// ask passes a server's request to a call in flight, if it is one for input that is forwarded.
func (s *Session) ask(request *jsonrpc.Request) {
	i := slices.IndexFunc(s.opts.Forward, func(input state.Input) bool { return input.Method() == request.Method })
	if i < 0 || s.stateless() {
		offer(s.unanswerable, request)
		return
	}
	q := question{request, s.opts.Forward[i]}
	offer(s.questions.queue, q)
	if q.input == state.Roots {
		time.AfterFunc(rootsGrace, s.declineUnattended)
	} else {
		s.declineUnattended()
	}
}

func (s *Session) declineUnattended() {
	s.questions.mu.Lock()
	defer s.questions.mu.Unlock()
	if s.questions.attending == 0 {
		s.questions.drain(s.refuse)
	}
}

func (s *Session) refuse(q question) {
	if q.input == state.Roots {
		s.roots.set(noRoots)
	}
	offer(s.unanswerable, q.Request)
}

// drain takes the questions that are waiting now.
func (qs *questions) drain(take func(question)) {
	for range len(qs.queue) {
		select {
		case q := <-qs.queue:
			take(q)
		default:
		}
	}
}

// attend gives the server's questions to answer until leave is called.
// It first settles those that are waiting, since the call may depend on them.
func (s *Session) attend(ctx context.Context, inputs []state.Input, answer Answerer) (leave func()) {
	ctx, cancel := context.WithCancel(ctx)
	s.questions.count(&s.questions.attending, 1)
	s.questions.drain(func(q question) { s.relayBeforeCall(ctx, q, answer) })
	if slices.Contains(inputs, state.Roots) {
		s.renewRoots(ctx, answer)
	}
	done := rescue.Go(func() error {
		for ctx.Err() == nil {
			select {
			case q := <-s.questions.queue:
				s.relay(ctx, q, answer)
			case <-ctx.Done():
			}
		}
		return nil
	})
	return func() {
		cancel()
		err := <-done
		s.questions.count(&s.questions.attending, -1)
		s.declineUnattended()
		rescue.Resume(err)
	}
}

func (qs *questions) count(counter *int, change int) {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	*counter += change
}

func (s *Session) relayBeforeCall(ctx context.Context, q question, answer Answerer) {
	s.relay(ctx, q, answer)
	if q.input == state.Roots {
		select {
		case <-time.After(rootsUptake):
		case <-ctx.Done():
		}
	}
}

// relay gets the answer to one question, and sends it.
func (s *Session) relay(ctx context.Context, q question, answer Answerer) {
	s.questions.count(&s.questions.open, 1)
	defer s.questions.close()
	result, err := answer(ctx, q.input, q.Params)
	switch {
	case err == nil:
		if q.input == state.Roots {
			s.roots.set(wire.RootsChanges(ctx))
		}
		s.respond(&jsonrpc.Response{ID: q.ID, Result: result})
	case ctx.Err() != nil:
		offer(s.questions.queue, q) // it may belong to another call
	default:
		s.refuse(q)
	}
}

func (qs *questions) close() {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	qs.open--
	qs.answered = time.Now()
}

// WaitedUntil returns when the server last had to wait for a caller's answer, which is now if it still does.
func (s *Session) WaitedUntil() time.Time {
	s.questions.mu.Lock()
	defer s.questions.mu.Unlock()
	if s.questions.open > 0 {
		return time.Now()
	}
	return s.questions.answered
}
