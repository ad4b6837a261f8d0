// Package stream adapts the standard streams, which cannot be interrupted.
package stream

import (
	"context"
	"io"

	"github.com/mcpctl/mcpctl/internal/rescue"
)

// Interruptible returns a reader of r that fails once ctx is done, even while r,
// such as a terminal, is blocked. The caller closes it.
func Interruptible(ctx context.Context, r io.Reader) io.ReadCloser {
	out, in := io.Pipe()
	stop := context.AfterFunc(ctx, func() { in.CloseWithError(context.Cause(ctx)) })
	rescue.Then(func() error {
		_, err := io.Copy(in, r)
		return err
	}, func(err error) {
		in.CloseWithError(err)
		stop()
	})
	return out
}
