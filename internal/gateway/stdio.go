package gateway

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
)

// ServeStdio serves one client until its input ends or ctx is done. In both cases
// it first answers the requests that it has read.
func (g *Gateway) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	pipe := &filter{lines: bufio.NewScanner(in), out: out}
	pipe.lines.Buffer(make([]byte, 64<<10), exact.MaxMessage)
	conn, err := (&mcp.IOTransport{Reader: pipe, Writer: pipe, MaxLineLength: -1}).Connect(ctx)
	if err != nil {
		return err
	}
	g.opts.Log.Info("serving", "transport", "stdio", "tools", len(g.current(ctx).Tools))
	return g.run(ctx, func() error {
		d := &draining{Connection: conn, batched: &pipe.batched, stop: ctx, unanswered: make(map[jsonrpc.ID]bool)}
		d.answered.L = &d.mu
		if err := g.server.Run(context.WithoutCancel(ctx), d); !errors.Is(err, io.EOF) {
			return err
		}
		return nil
	})
}

// A filter answers a line that is not a message, at which the SDK would end the session.
type filter struct {
	lines   *bufio.Scanner
	line    []byte
	batched atomic.Bool // the client sends batches, as 2025-03-26 allows

	mu  sync.Mutex
	out io.Writer
}

func (f *filter) Read(p []byte) (int, error) {
	for len(f.line) == 0 {
		if !f.lines.Scan() {
			if errors.Is(f.lines.Err(), bufio.ErrTooLong) {
				return 0, errors.New("the client sent a message of more than 64 MiB, which is the limit")
			}
			return 0, cmp.Or(f.lines.Err(), io.EOF)
		}
		line := bytes.Trim(f.lines.Bytes(), " \t\r\ufeff")
		if f.accepts(line) {
			f.line = append(slices.Clip(line), '\n')
		} else if len(line) > 0 {
			code := jsonrpc.CodeInvalidRequest
			if !json.Valid(line) {
				code = jsonrpc.CodeParseError
			}
			_, _ = f.Write(refusal(nil, code, "not a JSON-RPC message")) // a closed output shows elsewhere
		}
	}
	n := copy(p, f.line)
	f.line = f.line[n:]
	return n, nil
}

func (f *filter) accepts(line []byte) bool {
	messages := []json.RawMessage{line}
	if bytes.HasPrefix(line, []byte("[")) {
		if json.Unmarshal(line, &messages) != nil {
			return false
		}
		f.batched.Store(true)
	}
	return len(messages) > 0 && json.Valid(line) && !slices.ContainsFunc(messages, func(message json.RawMessage) bool {
		_, err := jsonrpc.DecodeMessage(message)
		return err != nil
	})
}

func (f *filter) Write(p []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	_, err := f.out.Write(hidden.EscapeJSON(p))
	return len(p), err
}

func (f *filter) Close() error { return nil }

// draining holds back the end of input, at which the SDK would abandon the calls in flight.
type draining struct {
	mcp.Connection
	stop    context.Context
	batched *atomic.Bool // then the SDK needs every answer, to complete the batch

	mu         sync.Mutex
	answered   sync.Cond
	unanswered map[jsonrpc.ID]bool // true while the client still wants the answer
}

func (d *draining) Connect(context.Context) (mcp.Connection, error) { return d, nil }

func (d *draining) Read(context.Context) (jsonrpc.Message, error) {
	message, err := d.Connection.Read(d.stop)
	d.mu.Lock()
	defer d.mu.Unlock()
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() && request.Method != "subscriptions/listen" {
		d.unanswered[request.ID] = true
	} else if ok && request.Method == "notifications/cancelled" {
		var params mcp.CancelledParams
		_ = json.Unmarshal(request.Params, &params) // the SDK reports bad ones
		if id, _ := jsonrpc.MakeID(params.RequestID); d.unanswered[id] {
			d.unanswered[id] = false
		}
	}
	for err != nil && len(d.unanswered) > 0 {
		d.answered.Wait()
	}
	if err != nil && d.stop.Err() != nil {
		err = io.EOF
	}
	return message, err
}

func (d *draining) Write(ctx context.Context, message jsonrpc.Message) (err error) {
	response, ok := message.(*jsonrpc.Response)
	if !ok {
		return d.Connection.Write(ctx, message)
	}
	d.mu.Lock()
	wanted, tracked := d.unanswered[response.ID]
	d.mu.Unlock()
	if wanted || !tracked || d.batched.Load() {
		err = d.Connection.Write(ctx, message)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if delete(d.unanswered, response.ID); err != nil {
		clear(d.unanswered) // nobody is listening
	}
	d.answered.Broadcast()
	return err
}
