package session

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// events reads a stream of server-sent events, and gives their messages to the session. The SDK gets only what it
// needs to keep the stream going. It would accept a repeated result, refuse a batch, hide an event that is too large
// behind a closed stream, and quote the start of what it cannot parse, where a secret may be cut in two.
type events struct {
	io.Closer
	lines   *bufio.Reader
	session *Session
	request int64  // whose answer ends the stream, or 0
	forSDK  []byte // what Read has yet to pass on
}

// An event is one server-sent event.
type event struct {
	name    string
	data    []byte
	control []byte // the lines that say from where to resume, and when
	size    int
}

func newEvents(body io.ReadCloser, s *Session, request int64) *events {
	return &events{Closer: body, lines: bufio.NewReader(&lineFeeds{from: body}), session: s, request: request}
}

func (e *events) Read(p []byte) (int, error) {
	for len(e.forSDK) == 0 {
		next, err := e.next()
		if err == nil {
			e.forSDK, err = e.take(next)
		}
		if errors.Is(err, errTooLarge) || errors.Is(err, errInvalid) {
			e.session.fail(err) // whatever the SDK makes of it
		}
		if err != nil {
			return 0, err
		}
	}
	n := copy(p, e.forSDK)
	e.forSDK = e.forSDK[n:]
	return n, nil
}

// take dispatches the messages of an event, and returns the event that the SDK is to see.
func (e *events) take(next event) ([]byte, error) {
	switch next.name {
	case "endpoint":
		return slices.Concat([]byte("event: endpoint\ndata:"), bytes.TrimSpace(next.data), []byte("\n\n")), nil
	case "", "message":
	default:
		return nil, nil // such as a ping
	}
	// Other data is passed over, such as a keep-alive or the [DONE] that some frameworks add.
	messages, err := decodeAll(bytes.TrimSpace(next.data))
	if err != nil {
		return nil, err
	}
	text := next.control
	if messages != nil {
		text = append(text, "event: message\n"...) // the SDK refuses one that comes before the endpoint
	}
	answered := e.session.dispatchFor(e.request, messages)
	if answered {
		text = fmt.Appendf(text, "data: %s\n", emptyAnswer(e.request))
	}
	if text == nil {
		return nil, nil
	}
	return append(text, '\n'), nil
}

// next returns the lines up to a blank one, or up to the end of the stream.
func (e *events) next() (event, error) {
	var next event
	for {
		line, err := readLine(e.lines, exact.MaxMessage-next.size)
		ended := errors.Is(err, io.EOF)
		if err != nil && !ended {
			return event{}, err
		}
		blank := len(bytes.TrimRight(line, "\r\n")) == 0
		if ended && blank && next.size == 0 {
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
	e.size += len(line)
	field, value, _ := bytes.Cut(bytes.TrimPrefix(line, []byte(byteOrderMark)), []byte(":"))
	switch name := string(field); {
	case name == "id" || name == "retry":
		e.control = fmt.Appendf(e.control, "%s:%s\n", name, bytes.TrimSuffix(value, []byte("\n")))
	case name == "event":
		e.name = strings.TrimSpace(string(value))
	case name == "data" && e.data == nil:
		e.data = value // nearly always the only one, and it may be large
	case name == "data":
		e.data = append(e.data, value...)
	}
}
