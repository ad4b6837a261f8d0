package gateway

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"runtime"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
)

// A pipe is the connection to the client on stdio. The SDK's own would end the session at a line that is not
// a message, abandon the calls in flight at the end of input, and parse each message three times.
type pipe struct {
	in     io.Reader
	stop   context.Context // ends the reading
	ending func()          // is called once nothing more will be read

	lines   chan line
	failure error             // why lines is closed
	unread  []jsonrpc.Message // of the last line
	owed    *debts

	kept    *cloakroom
	writing sync.Mutex
	out     io.Writer
}

// A line has one message, or a batch of them, as 2025-03-26 allows.
type line struct {
	messages []jsonrpc.Message
	isBatch  bool
}

func (p *pipe) Connect(context.Context) (mcp.Connection, error) {
	p.lines = make(chan line)
	p.owed = newDebts()
	rescue.Then(p.scan, func(err error) {
		p.failure = err
		close(p.lines)
	})
	return p, nil
}

func (p *pipe) SessionID() string { return "" }
func (p *pipe) Close() error      { return nil }

// scan runs by itself, because a read of stdin cannot be interrupted.
func (p *pipe) scan() error {
	input := bufio.NewScanner(p.in)
	input.Buffer(make([]byte, 64<<10), exact.MaxMessage)
	for input.Scan() {
		text := bytes.Trim(input.Bytes(), " \t\r\ufeff")
		if len(text) == 0 {
			continue
		}
		next, code := decodeLine(bytes.Clone(text))
		if code != 0 {
			_ = p.send(refusal(nil, code, "not a JSON-RPC message")) // a closed output shows elsewhere
			continue
		}
		select {
		case p.lines <- next:
			// A read of stdin keeps its processor, and with it the request that was about to run there.
			runtime.Gosched()
		case <-p.stop.Done():
			return io.EOF
		}
	}
	if errors.Is(input.Err(), bufio.ErrTooLong) {
		return errors.New("the client sent a message of more than 64 MiB, which is the limit")
	}
	return cmp.Or(input.Err(), io.EOF)
}

// decodeLine returns the JSON-RPC error code for a text that is not a line of messages, or else 0.
func decodeLine(text []byte) (l line, code int) {
	if !jsontext.Value(text).IsValid(exact.Lenient) { // the SDK's decoder overlooks what follows a message
		return l, jsonrpc.CodeParseError
	}
	texts := []json.RawMessage{text}
	l.isBatch = text[0] == '['
	if l.isBatch {
		texts = nil
		_ = json.Unmarshal(text, &texts) // it is a valid array
	}
	for _, text := range texts {
		message, err := jsonrpc.DecodeMessage(text)
		if err != nil {
			return l, jsonrpc.CodeInvalidRequest
		}
		l.messages = append(l.messages, message)
	}
	if l.messages == nil {
		return l, jsonrpc.CodeInvalidRequest
	}
	return l, 0
}

// Read holds back the end of input until every request has its answer.
func (p *pipe) Read(context.Context) (jsonrpc.Message, error) {
	if len(p.unread) == 0 {
		next, err := p.next()
		if err != nil {
			p.ending()
			p.owed.await()
			return nil, err
		}
		p.owed.incur(next)
		p.unread = next.messages
	}
	message := p.unread[0]
	p.unread = p.unread[1:]
	return message, nil
}

func (p *pipe) next() (line, error) {
	select {
	case next, open := <-p.lines:
		if !open {
			return line{}, p.failure
		}
		return next, nil
	case <-p.stop.Done():
		return line{}, io.EOF
	}
}

func (p *pipe) Write(_ context.Context, message jsonrpc.Message) error {
	text, err := p.encode(message)
	if err != nil {
		return err
	}
	if response, ok := message.(*jsonrpc.Response); ok {
		return p.owed.pay(response.ID, text, p.send)
	}
	return p.send(text)
}

func (p *pipe) encode(message jsonrpc.Message) ([]byte, error) {
	r, isResponse := message.(*jsonrpc.Response)
	if !isResponse || r.Error != nil || len(r.Result) == 0 {
		return jsonrpc.EncodeMessage(message)
	}
	const room = len(`{"jsonrpc":"2.0","id":,"result":}` + "\n")
	id, result := exact.Marshal(r.ID.Raw()), p.kept.checkOut(r.Result)
	text := make([]byte, 0, room+len(id)+len(result))
	text = append(append(text, `{"jsonrpc":"2.0","id":`...), id...)
	text = append(append(text, `,"result":`...), result...)
	return append(text, '}'), nil
}

func (p *pipe) send(text []byte) error {
	text = append(hidden.EscapeJSON(bytes.TrimSpace(text)), '\n')
	p.writing.Lock()
	defer p.writing.Unlock()
	_, err := p.out.Write(text)
	return err
}
