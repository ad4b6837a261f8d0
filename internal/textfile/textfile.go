// Package textfile reads files as people save them: UTF-8, with or without a
// byte order mark, or the UTF-16 that Windows PowerShell writes.
package textfile

import (
	"context"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mcpctl/mcpctl/internal/rescue"
)

// Read returns the content of a file as UTF-8.
func Read(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Decode(data)
}

// Decode returns data as UTF-8.
func Decode(data []byte) ([]byte, error) {
	if len(data) == 0 || data[0] < 0xef {
		return data, nil // no mark starts so, and a large lock is not copied
	}
	data, _, err := transform.Bytes(decoder(), data)
	return data, err
}

// NewReader is [Decode] for a stream.
func NewReader(r io.Reader) io.Reader { return transform.NewReader(r, decoder()) }

func decoder() transform.Transformer { return unicode.BOMOverride(transform.Nop) }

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
