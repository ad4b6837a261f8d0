package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/wire"
)

// request sends a request once and returns its result. members is the inside
// of its params object, without _meta.
func (s *Session) request(
	ctx context.Context, method string, members []byte, x *exchange, progress func([]byte),
) (Result, error) {
	if err := cmp.Or(context.Cause(ctx), context.Cause(s.life)); err != nil {
		return Result{}, err
	}
	x.answer = make(chan *answer, 1)
	if progress != nil {
		x.progress = make(chan []byte, 64)
	}
	s.register(x)
	defer s.forget(x)

	err := s.write(ctx, &jsonrpc.Request{ID: idOf(x.id), Method: method, Params: s.params(members, x)}, x)
	if err != nil {
		return Result{}, s.giveUp(ctx, x, err)
	}
	response, err := s.await(ctx, x, progress)
	if err != nil {
		return Result{}, s.giveUp(ctx, x, err)
	}
	return response.result, s.answerError(response.Error)
}

// read is [Session.request] for one that changes nothing, and so can be repeated when the server says when.
func (s *Session) read(ctx context.Context, method string, members []byte, x *exchange) (Result, error) {
	const mostTries = 4
	for try := 1; ; try++ {
		result, err := s.request(ctx, method, members, x, nil)
		status, refused := errors.AsType[*statusError](err)
		if !refused || !status.passing() || status.retryAt.IsZero() || try == mostTries {
			return result, err
		}
		if deadline, limited := ctx.Deadline(); limited && status.retryAt.After(deadline) {
			return Result{}, err
		}
		select {
		case <-time.After(time.Until(status.retryAt)):
		case <-ctx.Done():
			return Result{}, context.Cause(ctx)
		}
	}
}

// register gives x the id under which it gets its answer.
func (s *Session) register(x *exchange) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastID++
	x.id = s.lastID
	s.pending[x.id] = x
}

func (s *Session) forget(x *exchange) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.pending, x.id)
}

// await returns the answer to x, after passing on the progress that came before it.
func (s *Session) await(ctx context.Context, x *exchange, progress func([]byte)) (*answer, error) {
	for {
		select {
		case update := <-x.progress:
			progress(update)
		case response := <-x.answer:
			for len(x.progress) > 0 {
				progress(<-x.progress)
			}
			return response, nil
		case <-s.life.Done():
			// A server may answer and exit at once. Then the answer counts.
			if len(x.answer) == 0 {
				return nil, context.Cause(s.life)
			}
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// giveUp returns the error of a request that got no answer. If its caller has left, the server is told.
func (s *Session) giveUp(ctx context.Context, x *exchange, err error) error {
	if ctx.Err() == nil {
		return err
	}
	if x.once && x.sent.Load() {
		s.cancel(x.id)
	}
	if s.strays.Load() {
		return fmt.Errorf("%w; it did send answers with ids that no request has", context.Cause(ctx))
	}
	return context.Cause(ctx)
}

// params returns the params object of a request. Its id is also its progress token.
func (s *Session) params(members []byte, x *exchange) []byte {
	var meta []byte
	if x.version >= wire.Stateless {
		meta = s.opts.meta(x)
	}
	if x.progress != nil {
		meta = fmt.Appendf(meta, `%s"progressToken":%d`, commaAfter(meta), x.id)
	}
	for name, value := range x.trace.All {
		meta = fmt.Appendf(meta, `%s"%s":%s`, commaAfter(meta), name, exact.AppendQuote(nil, value))
	}
	if meta != nil {
		meta = fmt.Appendf(nil, `%s"_meta":{%s}`, commaAfter(members), meta)
	}
	return slices.Concat([]byte("{"), members, meta, []byte("}"))
}

func commaAfter(members []byte) string {
	if len(members) == 0 {
		return ""
	}
	return ","
}

// cancel is written before the call returns, since Close may follow at once.
func (s *Session) cancel(id int64) {
	if s.stateless() && s.opts.Command == nil {
		return // there, closing the response stream says it
	}
	ctx, cancel := context.WithTimeout(s.life, 100*time.Millisecond)
	defer cancel()
	_ = s.notify(ctx, "notifications/cancelled", fmt.Appendf(nil, `{"requestId":%d}`, id)) // a courtesy
}

func (s *Session) notify(ctx context.Context, method string, params []byte) error {
	return s.write(ctx, &jsonrpc.Request{Method: method, Params: params}, s.exchange())
}

func (s *Session) exchange() *exchange {
	return &exchange{version: s.greeting.Load().version, inputs: s.opts.Forward}
}
