package gateway

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpctl/mcpctl/internal/stream"
)

const maxRequest = 64 << 20

// ServeStdio serves one client until its input ends or ctx is done. In both cases
// it first answers the requests that it has read.
func (g *Gateway) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	conn, err := (&mcp.IOTransport{Reader: io.NopCloser(in), Writer: stream.NopCloser(out), MaxLineLength: maxRequest}).Connect(ctx)
	if err != nil {
		return err
	}
	g.opts.Log.Info("serving", "transport", "stdio", "tools", g.current().size())
	return g.run(ctx, func() error {
		d := &draining{Connection: conn, stop: ctx, unanswered: make(map[jsonrpc.ID]bool)}
		d.answered.L = &d.mu
		if err := g.server.Run(context.WithoutCancel(ctx), d); !errors.Is(err, io.EOF) {
			return err
		}
		return nil
	})
}

// draining holds back the end of input, at which the SDK would abandon the calls in flight.
type draining struct {
	mcp.Connection
	stop context.Context

	mu         sync.Mutex
	answered   sync.Cond
	unanswered map[jsonrpc.ID]bool
}

func (d *draining) Connect(context.Context) (mcp.Connection, error) { return d, nil }

func (d *draining) Read(context.Context) (jsonrpc.Message, error) {
	message, err := d.Connection.Read(d.stop)
	d.mu.Lock()
	defer d.mu.Unlock()
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() && request.Method != "subscriptions/listen" {
		d.unanswered[request.ID] = true
	}
	for err != nil && len(d.unanswered) > 0 {
		d.answered.Wait()
	}
	if err != nil && d.stop.Err() != nil {
		err = io.EOF
	}
	return message, err
}

func (d *draining) Write(ctx context.Context, message jsonrpc.Message) error {
	err := d.Connection.Write(ctx, message)
	d.mu.Lock()
	defer d.mu.Unlock()
	if response, ok := message.(*jsonrpc.Response); ok {
		delete(d.unanswered, response.ID)
	}
	if err != nil && ctx.Err() == nil {
		clear(d.unanswered) // nobody is listening
	}
	d.answered.Broadcast()
	return err
}
