package session

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpctl/mcpctl/internal/hidden"
	"github.com/mcpctl/mcpctl/internal/proc"
)

var errExited = errors.New("the server exited")

// A child is the stdio transport. The SDK's dies on a banner, drops stderr,
// leaves grandchildren running, and parses each message several times.
type child struct {
	opts    *Options
	process *proc.Process
	lines   *bufio.Reader
	writing chan struct{} // a mutex that a context can give up on
}

func startChild(opts *Options) (*child, error) {
	process, err := proc.Start(*opts.Command)
	if errors.Is(err, fs.ErrPermission) {
		return nil, fmt.Errorf("cannot start the server: %w\nMake the file executable, or name its interpreter in command", err)
	} else if err != nil {
		return nil, fmt.Errorf("cannot start the server: %w\nCheck command and dir: relative paths start in the configuration's folder", err)
	}
	return &child{opts, process, bufio.NewReaderSize(process.Stdout, 64<<10), make(chan struct{}, 1)}, nil
}

func (c *child) Close() { c.process.Stop() }

func (c *child) Read(context.Context) (jsonrpc.Message, error) {
	for {
		line, err := c.readLine()
		if err != nil {
			return nil, err
		}
		if message, err := decode(line); message != nil || err != nil {
			return message, err
		}
	}
}

func (c *child) readLine() ([]byte, error) {
	var chunks [][]byte
	for size := 0; ; {
		chunk, err := c.lines.ReadSlice('\n')
		if size += len(chunk); size > MaxMessage {
			return nil, errTooLarge
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			chunks = append(chunks, bytes.Clone(chunk))
		case err == nil || bytes.HasSuffix(chunk, []byte("}")):
			return bytes.Join(append(chunks, chunk), nil), nil
		default:
			return nil, errExited
		}
	}
}

func (c *child) Write(ctx context.Context, message jsonrpc.Message, x *exchange) error {
	select {
	case c.writing <- struct{}{}:
		defer func() { <-c.writing }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	// A child that has stopped reading blocks the write, and half a message cannot be taken back.
	written := make(chan struct{})
	defer close(written)
	defer context.AfterFunc(ctx, func() {
		select {
		case <-written:
		case <-time.After(50 * time.Millisecond):
			_ = c.process.Stdin.Close()
		}
	})()
	n, err := c.process.Stdin.Write(append(encode(message), '\n'))
	if x.sent.Store(n > 0); err != nil {
		return errExited
	}
	return nil
}

// explain adds what the child left behind: its exit status, the end of its stderr and the likely fix.
func (c *child) explain(err error) error {
	if _, answered := errors.AsType[*RPCError](err); answered {
		return err
	}
	var hint string
	if errors.Is(err, errExited) {
		if state, exited := c.process.Exit(200 * time.Millisecond); !exited {
			err = fmt.Errorf("%w, or closed its input or output", err)
		} else if err = fmt.Errorf("%w (%s)", err, state); state.ExitCode() == 127 {
			hint = `Status 127 means that a program was not found. The server gets only the declared environment: add inherit_env = ["PATH"].`
		} else {
			hint = `The server gets only the declared environment: if it lacks a variable, set it in env or name it in inherit_env.`
		}
	}
	if stderr := c.lastWords(); stderr != "" {
		err = fmt.Errorf("%w\nIts stderr ends with:\n%s", err, hidden.Lines("  | ", stderr))
	}
	if hint != "" {
		err = fmt.Errorf("%w\n%s", err, hint)
	}
	return err
}

func (c *child) lastWords() string {
	const mostLines, mostBytes = 20, 2000
	text, cut := c.process.Stderr()
	if cut {
		text = c.opts.Secrets.Tail(text)
	} else {
		text = c.opts.Secrets.Text(text)
	}
	lines := strings.Split(strings.TrimSpace(text[max(0, len(text)-mostBytes):]), "\n")
	return strings.Join(lines[max(0, len(lines)-mostLines):], "\n")
}
