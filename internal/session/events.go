package session

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// events reads a stream of server-sent events before the SDK does. The SDK accepts a repeated result, hides an
// event that is too large behind a closed stream, and quotes the start of what it cannot parse, where a secret may
// be cut in two.
type events struct {
	io.Closer
	lines   *bufio.Reader
	fail    func(error) // ends the session, whatever the SDK makes of the error
	checked []byte      // what Read has yet to pass on
}

// An event is one server-sent event.
type event struct {
	text     []byte // all of its lines, as they were sent
	name     string
	data     []byte
	id       []byte // its line
	messages []jsonrpc.Message
}

func newEvents(body io.ReadCloser, fail func(error)) *events {
	return &events{Closer: body, lines: bufio.NewReader(&lineFeeds{from: body}), fail: fail}
}

func (e *events) Read(p []byte) (int, error) {
	if len(e.checked) == 0 {
		next, err := e.next()
		if err != nil {
			return 0, err
		}
		e.checked = next.text
	}
	n := copy(p, e.checked)
	e.checked = e.checked[n:]
	return n, nil
}

// next returns the next event that matters, and skips others such as pings.
func (e *events) next() (event, error) {
	for {
		next, err := e.read()
		if errors.Is(err, errTooLarge) {
			e.fail(err)
		}
		if err != nil {
			return event{}, err
		}
		switch next.name {
		case "endpoint":
			return next, nil
		case "", "message":
			if len(bytes.TrimSpace(next.data)) == 0 {
				return next, nil // it may still give an id to resume from
			}
			next.messages, err = decodeBody(next.data)
			if errors.Is(err, errNoMessage) {
				// Such as a keep-alive, or the [DONE] that some frameworks add. Only its id counts.
				return event{text: slices.Concat(next.id, []byte("\n"))}, nil
			}
			if err != nil {
				e.fail(err)
			}
			if isBatch(next.data) {
				next.text = slices.Concat(asEvents(next.messages), next.id, []byte("\n"))
			}
			return next, err
		}
	}
}

// asEvents takes a batch apart, which the SDK cannot read.
func asEvents(messages []jsonrpc.Message) (text []byte) {
	for _, message := range messages {
		text = fmt.Appendf(text, "data: %s\n\n", exact.Compact(encode(message)))
	}
	return text
}

// read returns the lines up to a blank one, or up to the end of the stream.
func (e *events) read() (event, error) {
	var next event
	for {
		line, err := readLine(e.lines, exact.MaxMessage-len(next.text))
		ended := errors.Is(err, io.EOF)
		if err != nil && !ended {
			return event{}, err
		}
		blank := len(bytes.TrimRight(line, "\r\n")) == 0
		if ended && blank && len(next.text) == 0 {
			return event{}, err
		}
		next.add(line)
		if blank || ended {
			return next, nil
		}
	}
}

// add takes in a line, and keeps it.
func (e *event) add(line []byte) {
	line = bytes.TrimPrefix(line, []byte(byteOrderMark))
	e.text = append(e.text, line...)
	field, value, _ := bytes.Cut(line, []byte(":"))
	switch {
	case string(field) == "id":
		e.id = line
	case string(field) == "event":
		e.name = strings.TrimSpace(string(value))
	case string(field) == "data" && e.data == nil:
		e.data = value // nearly always the only one, and it may be large
	case string(field) == "data":
		e.data = append(e.data, value...)
	}
}

// lineFeeds ends each line of a stream with LF, where the standard also allows CR and CRLF.
type lineFeeds struct {
	from    io.Reader
	afterCR bool
}

func (l *lineFeeds) Read(p []byte) (int, error) {
	n, err := l.from.Read(p)
	if !l.afterCR && bytes.IndexByte(p[:n], '\r') < 0 {
		return n, err
	}
	kept := p[:0]
	for _, b := range p[:n] {
		switch {
		case b == '\r':
			kept = append(kept, '\n')
		case b != '\n' || !l.afterCR:
			kept = append(kept, b)
		}
		l.afterCR = b == '\r'
	}
	return len(kept), err
}

// readLine returns a line with its end, or with an error what there was of it.
func readLine(r *bufio.Reader, limit int) ([]byte, error) {
	var chunks [][]byte
	for {
		chunk, err := r.ReadSlice('\n')
		limit -= len(chunk)
		if limit < 0 {
			return nil, errTooLarge
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return bytes.Join(append(chunks, chunk), nil), err
		}
		chunks = append(chunks, bytes.Clone(chunk))
	}
}
