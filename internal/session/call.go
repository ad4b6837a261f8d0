package session

import (
	"context"
	"net/http"
	"slices"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/wire"
)

// A Call is one tools/call.
type Call struct {
	Tool      string
	Arguments []byte // an object, on one line
	Mutates   bool   // so the server may have something to save when it is stopped
	// Headers are the values of the Mcp-Param-* headers, by the rest of their names.
	Headers map[string]string
	// Progress, if set, gets the params of each progress notification.
	Progress func(params []byte)
}

// Call sends c at most once and returns its result, with any secrets still in
// it. sent is false if it is certain that the server did not act on the call.
// ctx must come to an end: that is what frees an HTTP response stream.
func (s *Session) Call(ctx context.Context, c Call) (result []byte, sent bool, err error) {
	x := s.exchange()
	x.once = true
	if child, ok := s.transport.(*child); ok && c.Mutates {
		child.process.BePatient(s.opts.ShutdownTimeout)
	}
	if s.opts.Endpoint != nil && s.stateless() {
		x.headers = make(http.Header)
		x.headers.Set(wire.HeaderName, wire.EncodeHeader(c.Tool))
		for name, value := range c.Headers {
			x.headers.Set(wire.HeaderParam+name, wire.EncodeHeader(value))
		}
	}
	params := slices.Concat([]byte(`"name":`), exact.AppendQuote(nil, c.Tool), []byte(`,"arguments":`), c.Arguments)
	result, err = s.request(ctx, methodCall, params, x, c.Progress)
	return result, x.sent.Load(), s.explain(err)
}
