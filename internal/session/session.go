// Package session is one connection to an MCP server.
//
// It uses the SDK's HTTP transports and JSON-RPC messages, but not its client,
// whose typed results drop members, round numbers and repeat calls. Everything
// here is the bytes that the server sent, less any secret.
package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/internal/wire"
)

// A transport carries messages. Its Write sets [exchange.sent] once the server may have seen one.
type transport interface {
	Read(context.Context) (jsonrpc.Message, error)
	Write(context.Context, jsonrpc.Message, *exchange) error
	Close()
}

// An exchange is one message on its way, and the answer to it if it is a request.
type exchange struct {
	version  string      // of the protocol
	headers  http.Header // over HTTP only
	once     bool        // it is a call, which may act
	sent     atomic.Bool
	answer   chan *jsonrpc.Response
	progress chan []byte
}

// A Session is safe for concurrent use. The caller must call [Session.Close].
type Session struct {
	opts      *Options
	transport transport
	life      context.Context
	fail      context.CancelCauseFunc
	workers   sync.WaitGroup
	closed    sync.Once
	asked     chan *jsonrpc.Request // by the server

	greeting atomic.Pointer[greeting]
	changes  atomic.Uint64
	strays   atomic.Bool

	mu      sync.Mutex
	lastID  int64
	pending map[int64]*exchange
}

// open starts the child or the HTTP transport. It does not shake hands.
func open(ctx context.Context, opts *Options) (s *Session, err error) {
	s = &Session{opts: opts, pending: make(map[int64]*exchange), asked: make(chan *jsonrpc.Request, 16)}
	s.greeting.Store(new(greeting))
	s.life, s.fail = context.WithCancelCause(context.Background())
	if opts.Command != nil {
		s.transport, err = startChild(opts)
	} else {
		s.transport, err = dial(ctx, s)
	}
	if err != nil {
		s.fail(err)
		return nil, err
	}
	s.work(s.receive)
	s.work(s.decline)
	return s, nil
}

// work runs f in the background. If f fails, so does the session.
func (s *Session) work(f func() error) {
	s.workers.Add(1)
	rescue.Then(f, func(err error) {
		if err != nil {
			s.fail(err)
		}
		s.workers.Done()
	})
}

// Close ends the connection and any child. It leaves no goroutine behind.
func (s *Session) Close() {
	s.closed.Do(func() {
		s.fail(errors.New("the connection was closed"))
		s.transport.Close()
		s.workers.Wait()
	})
}

// Alive reports whether the connection can still be used.
func (s *Session) Alive() bool { return s.life.Err() == nil }

// Changes counts the server's announcements that its tools have changed.
func (s *Session) Changes() uint64 { return s.changes.Load() }

// request sends a request once and returns its result. members is the inside
// of its params object, without _meta.
func (s *Session) request(ctx context.Context, method string, members []byte, x *exchange, progress func([]byte)) ([]byte, error) {
	if err := cmp.Or(context.Cause(ctx), context.Cause(s.life)); err != nil {
		return nil, err
	}
	x.answer = make(chan *jsonrpc.Response, 1)
	if progress != nil {
		x.progress = make(chan []byte, 64)
	}
	s.mu.Lock()
	s.lastID++
	n := s.lastID
	s.pending[n] = x
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		delete(s.pending, n)
		s.mu.Unlock()
	}()

	id, _ := jsonrpc.MakeID(float64(n)) // a number is always an id
	err := s.write(ctx, &jsonrpc.Request{ID: id, Method: method, Params: s.params(members, x, n)}, x)
	for err == nil {
		select {
		case update := <-x.progress:
			progress(update)
		case response := <-x.answer:
			for len(x.progress) > 0 {
				progress(<-x.progress)
			}
			return response.Result, s.answerError(response.Error)
		case <-s.life.Done():
			if len(x.answer) == 0 {
				err = context.Cause(s.life)
			}
		case <-ctx.Done():
			err = context.Cause(ctx)
		}
	}
	if ctx.Err() == nil {
		return nil, err
	}
	if x.once && x.sent.Load() {
		s.cancel(n)
	}
	if s.strays.Load() {
		return nil, fmt.Errorf("%w; it did send answers with ids that no request has", context.Cause(ctx))
	}
	return nil, context.Cause(ctx)
}

func (s *Session) params(members []byte, x *exchange, id int64) []byte {
	var meta []byte
	if x.version >= wire.Stateless {
		meta = s.opts.meta(x.version)
	}
	if x.progress != nil {
		meta = strconv.AppendInt(append(comma(meta), `"progressToken":`...), id, 10)
	}
	params := append(append(make([]byte, 0, len(members)+len(meta)+16), '{'), members...)
	if meta != nil {
		params = append(append(append(comma(params), `"_meta":{`...), meta...), '}')
	}
	return append(params, '}')
}

func comma(members []byte) []byte {
	if len(members) > 1 {
		return append(members, ',')
	}
	return members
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

func (s *Session) exchange() *exchange { return &exchange{version: s.greeting.Load().version} }

func (s *Session) write(ctx context.Context, message jsonrpc.Message, x *exchange) error {
	s.trace(">", message)
	err := s.transport.Write(ctx, message, x)
	if errors.Is(err, errExited) {
		s.fail(err)
	}
	return err
}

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
		offer(s.asked, request)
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

func offer[T any](to chan<- T, value T) {
	select {
	case to <- value:
	default:
	}
}

// decline answers pings, and refuses sampling, roots, elicitation and the rest.
func (s *Session) decline() error {
	for {
		select {
		case <-s.life.Done():
			return nil
		case request := <-s.asked:
			response := &jsonrpc.Response{ID: request.ID, Result: []byte("{}")}
			if request.Method != "ping" {
				response.Result, response.Error = nil, &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "not supported by this client"}
			}
			ctx, cancel := context.WithTimeout(s.life, s.opts.Timeout)
			_ = s.write(ctx, response, s.exchange()) // a dead connection shows elsewhere
			cancel()
		}
	}
}

func (s *Session) trace(direction string, message jsonrpc.Message) {
	if s.opts.Trace != nil {
		text, _ := exact.ReplaceStrings(encode(message), s.opts.Secrets.Text)
		s.opts.Trace(direction + " " + hidden.Escape(s.opts.Secrets.Text(string(text))))
	}
}
