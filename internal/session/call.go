package session

import (
	"context"
	"net/http"

	"github.com/mcpctl/mcpctl/internal/wire"
	"github.com/mcpctl/mcpctl/state"
)

// A Call is one request that a caller has made: for a tool, a prompt, a resource or a completion.
type Call struct {
	Method  string
	Name    string // or the URI; empty for a method that names nothing in a header
	Params  []byte // the inside of the object, on one line and without _meta
	Mutates bool   // so the server may have something to save when it is stopped
	// Headers are the values of the Mcp-Param-* headers, by the rest of their names.
	Headers map[string]string
	// Progress, if set, gets the params of each progress notification.
	Progress func(params []byte)
	// Inputs are those of [Options.Forward] that this caller can give.
	Inputs []state.Input
	// Answer, if set, gets the requests for them that a server sends while the call is in flight.
	// A stateless server sends none: it puts them in its result.
	Answer Answerer
}

// Call sends c at most once. sent is false if it is certain that the server did not act on the call.
// ctx must come to an end: that is what frees an HTTP response stream.
func (s *Session) Call(ctx context.Context, c Call) (result Result, sent bool, err error) {
	x := s.exchange()
	x.once = true
	x.inputs = c.Inputs
	x.trace = wire.TraceOf(ctx)
	if child, ok := s.transport.(*child); ok {
		child.called.Store(true)
		if c.Mutates {
			child.process.BePatient(s.opts.ShutdownTimeout)
		}
	}
	if s.opts.Endpoint != nil && s.stateless() && c.Name != "" {
		x.headers = make(http.Header)
		x.headers.Set(wire.HeaderName, wire.EncodeHeader(c.Name))
		for name, value := range c.Headers {
			x.headers.Set(wire.HeaderParam+name, wire.EncodeHeader(value))
		}
	}
	if c.Answer != nil && !s.stateless() {
		s.awaitStandalone(ctx)
		leave := s.attend(ctx, c.Inputs, c.Answer)
		defer leave()
	}
	result, err = s.request(ctx, c.Method, c.Params, x, c.Progress)
	return result, x.sent.Load(), s.explain(err)
}
