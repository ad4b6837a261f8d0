package session

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// events reads a stream of server-sent events before the SDK does. The SDK has no
// limit that it can name, dies on "event: ping", accepts a repeated result, and
// quotes the start of what it cannot parse, where a secret may be cut in two.
type events struct {
	io.Closer
	lines   *bufio.Reader
	fail    func(error)
	checked []byte
}

func newEvents(body io.ReadCloser, fail func(error)) *events {
	return &events{Closer: body, lines: bufio.NewReader(body), fail: fail}
}

func (e *events) Read(p []byte) (n int, err error) {
	if len(e.checked) == 0 {
		if e.checked, _, err = e.next(); err != nil {
			return 0, err
		}
	}
	n = copy(p, e.checked)
	e.checked = e.checked[n:]
	return n, nil
}

// next returns the text of the next event that matters, and its message if it has one.
func (e *events) next() (text []byte, message jsonrpc.Message, err error) {
	for {
		var name string
		var data []byte
		text, name, data, err = e.read()
		isMessage := name == "" || name == "message"
		if err == nil && isMessage && len(bytes.TrimSpace(data)) > 0 {
			message, err = decodeBody(data)
			if err != nil {
				e.fail(err)
			}
		} else if errors.Is(err, errTooLarge) {
			e.fail(err)
		}
		if err != nil || isMessage || name == "endpoint" {
			return text, message, err
		}
	}
}

func (e *events) read() (text []byte, name string, data []byte, err error) {
	for {
		line, err := readLine(e.lines, exact.MaxMessage-len(text))
		blank := len(bytes.TrimRight(line, "\r\n")) == 0
		if err != nil && (!errors.Is(err, io.EOF) || blank && len(text) == 0) {
			return nil, "", nil, err
		}
		if text = append(text, line...); bytes.HasPrefix(line, []byte("data:")) && data == nil {
			data = line[len("data:"):]
		} else if more, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			data = append(data, more...)
		} else if event, ok := bytes.CutPrefix(line, []byte("event:")); ok {
			name = strings.TrimSpace(string(event))
		}
		if blank || err != nil {
			return text, name, data, nil
		}
	}
}

// readLine returns a line with its end, or with an error what there was of it.
func readLine(r *bufio.Reader, limit int) ([]byte, error) {
	var chunks [][]byte
	for {
		chunk, err := r.ReadSlice('\n')
		if limit -= len(chunk); limit < 0 {
			return nil, errTooLarge
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return bytes.Join(append(chunks, chunk), nil), err
		}
		chunks = append(chunks, bytes.Clone(chunk))
	}
}
