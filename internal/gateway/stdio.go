package gateway

import (
	"context"
	"errors"
	"io"
)

// ServeStdio serves one client until its input ends or ctx is done. In both cases
// it first answers the requests that it has read.
func (g *Gateway) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	g.groupsWarning = "groups have no effect on stdio: whoever runs the gateway can call these tools"
	g.warn()
	g.opts.Log.Info("serving", "transport", "stdio", "tools", len(g.current(ctx).Tools))
	release := g.client.Hold(*g.local.caller.Load())
	defer release()
	kept := &cloakroom{results: make(map[string][]byte)}
	g.server.AddReceivingMiddleware(kept.checkIn)
	return g.run(ctx, func() error {
		err := g.server.Run(context.WithoutCancel(ctx), &pipe{in: in, out: out, stop: ctx, ending: g.stop, kept: kept})
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if v := g.current(ctx); v.lacksLock() {
			return v.reading.Err
		}
		return nil
	})
}
