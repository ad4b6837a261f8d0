// Package session is one connection to an MCP server.
//
// It uses the SDK's HTTP transports and JSON-RPC messages, but not its client, whose types drop unknown members and
// round the large numbers of a schema, and which by default calls again when a server asks for input.
// Everything here is the bytes that the server sent, less any secret.
package session

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/internal/wire"
	"github.com/mcpctl/mcpctl/state"
)

// A transport carries messages. Its Write sets [exchange.sent] once the server may have seen one.
type transport interface {
	Read(context.Context) (jsonrpc.Message, error)
	Write(context.Context, jsonrpc.Message, *exchange) error
	Close()
}

// An exchange is one message on its way, and the answer to it if it is a request.
type exchange struct {
	id       int64       // 0 unless it is a request
	version  string      // of the protocol
	headers  http.Header // over HTTP only
	trace    wire.Trace
	once     bool          // it is a call, which may act
	inputs   []state.Input // what the server may ask for in return
	sent     atomic.Bool   // the server may have seen it
	left     atomic.Bool   // it has gone out over HTTP, even if it was then turned away
	failures int           // to resume its stream, in a row
	doubtful *answer       // the latest; the mutex of the session guards it
	answer   chan *answer
	progress chan []byte // nil unless it was asked for
}

// A Session is safe for concurrent use. The caller must call [Session.Close].
type Session struct {
	opts      *Options
	transport transport
	life      context.Context // ends with the connection, and its cause says why
	fail      context.CancelCauseFunc
	workers   sync.WaitGroup
	closed    sync.Once

	// The requests of the server are for a caller, or else for us.
	questions    questions
	unanswerable chan *jsonrpc.Request
	roots        knownRoots

	standalone func() <-chan struct{}   // see [Session.openStandalone]
	greeting   atomic.Pointer[greeting] // never nil
	watch      func()
	changes    atomic.Uint64
	strays     atomic.Bool // an answer came with an id that no request had

	mu      sync.Mutex
	lastID  int64
	pending map[int64]*exchange
}

// open starts the child or the HTTP transport. It does not shake hands.
func open(ctx context.Context, opts *Options) (s *Session, err error) {
	const backlog = 16
	s = &Session{opts: opts, pending: make(map[int64]*exchange), unanswerable: make(chan *jsonrpc.Request, backlog)}
	s.questions.queue = make(chan question, backlog)
	s.watch = sync.OnceFunc(s.askForChanges)
	s.standalone = sync.OnceValue(s.openStandalone)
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

func (s *Session) write(ctx context.Context, message jsonrpc.Message, x *exchange) error {
	s.trace(">", message)
	err := s.transport.Write(ctx, message, x)
	if errors.Is(err, errExited) {
		s.fail(err)
	}
	return err
}

func (s *Session) trace(direction string, message jsonrpc.Message) {
	if s.opts.Trace != nil {
		// First within each string, where escapes could hide a secret, and then in the line as a whole.
		text, _ := exact.ReplaceStrings(encode(message), s.opts.Secrets.Text)
		s.opts.Trace(direction + " " + hidden.Escape(s.opts.Secrets.Text(string(text))))
	}
}
