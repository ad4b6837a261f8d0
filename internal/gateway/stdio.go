package gateway

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpctl/mcpctl/internal/exact"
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
	g.groupsWarning = "groups have no effect on stdio: whoever runs the gateway can call these tools"
	g.warn()
	g.opts.Log.Info("serving", "transport", "stdio", "tools", len(g.current(ctx).Tools))
	release := g.client.Hold(*g.local.caller.Load())
	defer release()
	return g.run(ctx, func() error {
		d := &draining{
			Connection: conn, pipe: pipe, stop: ctx, ending: g.stop, unanswered: make(map[jsonrpc.ID]bool),
		}
		d.answered.L = &d.mu
		err := g.server.Run(context.WithoutCancel(ctx), d)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if v := g.current(ctx); v.lacksLock() {
			return v.reading.Err
		}
		return nil
	})
}

// draining holds back the end of input, at which the SDK would abandon the calls in flight.
type draining struct {
	mcp.Connection
	stop   context.Context
	ending func() // is called once nothing more will be read
	pipe   *filter

	mu         sync.Mutex
	answered   sync.Cond
	unanswered map[jsonrpc.ID]bool // true while the client still wants the answer
}

func (d *draining) Connect(context.Context) (mcp.Connection, error) { return d, nil }

func (d *draining) Read(context.Context) (jsonrpc.Message, error) {
	message, err := d.Connection.Read(d.stop)
	if err != nil {
		d.ending()
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if request, ok := message.(*jsonrpc.Request); ok {
		d.track(request)
	}
	for err != nil && len(d.unanswered) > 0 {
		d.answered.Wait()
	}
	if err != nil && d.stop.Err() != nil {
		err = io.EOF
	}
	return message, err
}

// track notes a request that is owed an answer, or its cancellation. The caller holds d.mu.
func (d *draining) track(request *jsonrpc.Request) {
	switch {
	case request.Method == methodListen:
	// It lasts as long as the connection, so its answer cannot be waited for.
	case request.IsCall():
		d.unanswered[request.ID] = true
	case request.Method == "notifications/cancelled":
		var params mcp.CancelledParams
		_ = json.Unmarshal(request.Params, &params) // the SDK reports bad ones
		if id, _ := jsonrpc.MakeID(params.RequestID); d.unanswered[id] {
			d.unanswered[id] = false
		}
	}
}

// Write leaves out the answer to a request that the client has cancelled.
func (d *draining) Write(ctx context.Context, message jsonrpc.Message) (err error) {
	response, ok := message.(*jsonrpc.Response)
	if !ok {
		return d.Connection.Write(ctx, message)
	}
	d.mu.Lock()
	wanted, tracked := d.unanswered[response.ID]
	d.mu.Unlock()
	switch {
	case d.pipe.batched.Load(): // the SDK needs every answer, to complete the batch
		err = d.Connection.Write(ctx, message)
	case tracked && !wanted:
	case tracked && response.Error == nil && len(response.Result) > 0:
		// The SDK has made the result one line of JSON, and would read all of it again to put it into a message.
		const form = `{"jsonrpc":"2.0","id":%s,"result":%s}` + "\n"
		_, err = fmt.Fprintf(d.pipe, form, exact.Marshal(response.ID.Raw()), []byte(response.Result))
	default:
		err = d.Connection.Write(ctx, message)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.unanswered, response.ID)
	if err != nil {
		clear(d.unanswered) // nobody is listening
	}
	d.answered.Broadcast()
	return err
}
