package session

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpctl/mcpctl/internal/exact"
)

const (
	methodCall         = "tools/call"
	methodToolsChanged = "notifications/tools/list_changed"
)

// decode returns nil for a line that is not a JSON-RPC message, such as a banner.
func decode(line []byte) (jsonrpc.Message, error) {
	line = bytes.TrimLeft(line, " \t\r\ufeff")
	if !bytes.HasPrefix(line, []byte("{")) {
		return nil, nil
	}
	members, err := exact.Members(line)
	if members["jsonrpc"] == nil && (err == nil || !bytes.Contains(line, []byte(`"jsonrpc"`))) {
		return nil, nil
	}
	if err != nil {
		err = cmp.Or(exact.CheckDepth(line), err)
	}
	var id jsonrpc.ID
	if n, notNumber := strconv.ParseFloat(string(members["id"]), 64); notNumber == nil {
		id, _ = jsonrpc.MakeID(n)
	} else if bytes.HasPrefix(members["id"], []byte(`"`)) {
		id, _ = jsonrpc.MakeID(exact.Text(members["id"]))
	}
	response := &jsonrpc.Response{ID: id, Result: members["result"]}
	if failure := members["error"]; err == nil && failure != nil && string(failure) != "null" {
		wire := new(jsonrpc.Error)
		err, response.Error = json.Unmarshal(failure, wire, exact.Lenient), wire
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("the server sent a message that is not valid JSON-RPC: %w", err)
	case members["method"] != nil:
		return &jsonrpc.Request{ID: id, Method: exact.Text(members["method"]), Params: members["params"]}, nil
	}
	return response, nil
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
		text = append(append(append(text, `"id":`...), exact.Marshal(request.ID.Raw())...), ',')
	}
	text = exact.AppendQuote(append(text, `"method":`...), request.Method)
	if request.Params != nil {
		text = append(append(text, `,"params":`...), request.Params...)
	}
	return append(text, '}')
}

// decodeBody is decode for HTTP, where all that is sent must be a message.
func decodeBody(body []byte) (jsonrpc.Message, error) {
	message, err := decode(bytes.TrimSpace(body))
	if message == nil && err == nil {
		err = errors.New("the server's answer is not a JSON-RPC message; check that url is its MCP endpoint")
	}
	return message, err
}
