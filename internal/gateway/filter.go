package gateway

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpctl/mcpctl/internal/text/hidden"
)

// A filter answers a line that is not a message, at which the SDK would end the session.
type filter struct {
	lines   *bufio.Scanner
	line    []byte      // what Read has yet to pass on
	batched atomic.Bool // the client sends batches, as 2025-03-26 allows

	mu  sync.Mutex
	out io.Writer
}

func (f *filter) Read(p []byte) (int, error) {
	if len(f.line) == 0 {
		line, err := f.next()
		if err != nil {
			return 0, err
		}
		f.line = append(slices.Clip(line), '\n')
	}
	n := copy(p, f.line)
	f.line = f.line[n:]
	return n, nil
}

// next returns the next line that the SDK can decode.
func (f *filter) next() ([]byte, error) {
	for f.lines.Scan() {
		line := bytes.Trim(f.lines.Bytes(), " \t\r\ufeff")
		if len(line) == 0 {
			continue
		}
		if f.accepts(line) {
			return line, nil
		}
		code := jsonrpc.CodeInvalidRequest
		if !json.Valid(line) {
			code = jsonrpc.CodeParseError
		}
		_, _ = f.Write(refusal(nil, code, "not a JSON-RPC message")) // a closed output shows elsewhere
	}
	if errors.Is(f.lines.Err(), bufio.ErrTooLong) {
		return nil, errors.New("the client sent a message of more than 64 MiB, which is the limit")
	}
	return nil, cmp.Or(f.lines.Err(), io.EOF)
}

// accepts reports whether a line is a message or a batch of them, and notes a batch.
func (f *filter) accepts(line []byte) bool {
	messages := []json.RawMessage{line}
	if bytes.HasPrefix(line, []byte("[")) {
		messages = nil // or the first element would be decoded over the line itself
		if err := json.Unmarshal(line, &messages); err != nil {
			return false
		}
		f.batched.Store(true)
	}
	for _, message := range messages {
		if _, err := jsonrpc.DecodeMessage(message); err != nil {
			return false
		}
	}
	return len(messages) > 0 && json.Valid(line) // the SDK's decoder overlooks what follows a message
}

func (f *filter) Write(p []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	_, err := f.out.Write(hidden.EscapeJSON(p))
	return len(p), err
}

func (f *filter) Close() error { return nil }
