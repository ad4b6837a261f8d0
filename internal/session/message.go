package session

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpctl/mcpctl/internal/exact"
)

const methodToolsChanged = "notifications/tools/list_changed"

const byteOrderMark = "\ufeff"

var errNoMessage = errors.New("the server's answer is not a JSON-RPC message; check that url is its MCP endpoint")

// decode returns nil for a line that is not a JSON-RPC message, such as a banner.
func decode(line []byte) (jsonrpc.Message, error) {
	line = bytes.TrimLeft(line, " \t\r"+byteOrderMark)
	if !bytes.HasPrefix(line, []byte("{")) {
		return nil, nil
	}
	var result Result
	members, err := exact.MembersFunc(line, func(r *exact.Reader, name string) (text []byte, err error) {
		if name != "result" {
			return r.Value()
		}
		result, err = readResult(r)
		return result.Raw, err
	})
	if err != nil {
		// A broken message is an error, but a log line may start with a brace too.
		if members["jsonrpc"] == nil && !bytes.Contains(line, []byte(`"jsonrpc"`)) {
			return nil, nil
		}
		return nil, fmt.Errorf("%w: %w", errInvalid, cmp.Or(exact.CheckDepth(line), err))
	}
	if members["jsonrpc"] == nil {
		return nil, nil
	}

	response := &jsonrpc.Response{ID: decodeID(members["id"]), Result: members["result"]}
	if text := members["error"]; !isAbsent(text) {
		failure := new(jsonrpc.Error)
		if err := json.Unmarshal(text, failure, exact.Lenient); err != nil {
			return nil, fmt.Errorf("%w: %w", errInvalid, err)
		}
		response.Error = failure
	}
	if method := members["method"]; method != nil {
		return &jsonrpc.Request{ID: response.ID, Method: exact.Text(method), Params: members["params"]}, nil
	}
	return &answer{Response: response, result: result}, nil
}

// isAbsent reports whether a member is missing or null.
func isAbsent(value []byte) bool { return value == nil || string(value) == "null" }

func isBatch(text []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(text), []byte("[")) }

// decodeAll is decode for a message or a batch of them, which 2025-03-26 allows.
func decodeAll(text []byte) (messages []jsonrpc.Message, err error) {
	texts, _ := unbatch(text) // a log line may start with a bracket too
	for _, text := range texts {
		message, err := decode(text)
		if message == nil {
			return nil, err
		}
		messages = append(messages, message)
	}
	return messages, nil
}

func unbatch(text []byte) (texts []jsontext.Value, err error) {
	if !isBatch(text) {
		return []jsontext.Value{text}, nil
	}
	if err := json.Unmarshal(text, &texts, exact.Lenient); err != nil {
		return nil, err
	}
	return texts, nil
}

// decodeID returns the zero ID for anything but a number or a string.
func decodeID(text []byte) jsonrpc.ID {
	var id jsonrpc.ID
	if n, err := strconv.ParseFloat(string(text), 64); err == nil {
		id, _ = jsonrpc.MakeID(n)
	} else if bytes.HasPrefix(text, []byte(`"`)) {
		id, _ = jsonrpc.MakeID(exact.Text(text))
	}
	return id
}

// encode passes the parameters of a request on as they are. They are on one line.
func encode(message jsonrpc.Message) []byte {
	request, ok := message.(*jsonrpc.Request)
	if !ok {
		text, _ := jsonrpc.EncodeMessage(message) // it was decoded, or is our own
		return text
	}
	text := slices.Grow([]byte(`{"jsonrpc":"2.0",`), len(request.Params)+64)
	if request.IsCall() {
		text = fmt.Appendf(text, `"id":%s,`, exact.Marshal(request.ID.Raw()))
	}
	text = append(text, `"method":`...)
	text = exact.AppendQuote(text, request.Method)
	if request.Params != nil {
		text = append(text, `,"params":`...)
		text = append(text, request.Params...)
	}
	return append(text, '}')
}

// emptyAnswer tells the SDK that a request has had its answer.
func emptyAnswer(id int64) []byte {
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%d,"result":{}}`, id)
}

func idOf(number int64) jsonrpc.ID {
	id, _ := jsonrpc.MakeID(float64(number)) // a number is always an id
	return id
}

// numberOf returns the number of an id, which some servers send back as a string, or else 0.
func numberOf(id jsonrpc.ID) int64 {
	switch id := id.Raw().(type) {
	case int64:
		return id
	case string:
		number, _ := strconv.ParseInt(id, 10, 64)
		return number
	}
	return 0
}
