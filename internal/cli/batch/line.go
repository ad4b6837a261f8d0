package batch

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/mcpctl/mcpctl/internal/advice"
	"github.com/mcpctl/mcpctl/internal/cli/dialog"
	"github.com/mcpctl/mcpctl/internal/cli/gate"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/mcpclient"
)

// A request is one line of input.
type request struct {
	gate.Call
	id      json.RawMessage
	answers []json.RawMessage
}

// parse refuses an unknown member: a misspelt "arguments" would make a call without any.
func parse(line []byte) (r request, err error) {
	members, err := exact.Members(line)
	r.id = members["id"] // even a refusal carries it, if it could be read
	if err != nil {
		return r, errors.New(exact.Explain(err))
	}
	r.Server = exact.Text(members["server"])
	r.Tool = exact.Text(members["tool"])
	if string(members["arguments"]) != "null" {
		r.Arguments = members["arguments"]
	}
	for name := range members {
		if !slices.Contains([]string{"id", "server", "tool", "arguments", "answers"}, name) {
			return r, fmt.Errorf("unknown member %q", name)
		}
	}
	if r.Server == "" || r.Tool == "" {
		return r, errors.New("server and tool must be strings")
	}
	r.answers, err = parseAnswers(members["answers"])
	return r, err
}

func parseAnswers(list []byte) (answers []json.RawMessage, err error) {
	if list == nil {
		return nil, nil
	}
	if err := json.Unmarshal(list, &answers); err != nil {
		return nil, errors.New("answers must be an array")
	}
	for _, content := range answers {
		if err := dialog.CheckForm(content); err != nil {
			return nil, err
		}
	}
	return answers, nil
}

// encode writes an answer. A failure that is not the tool's own has the error and the number of its line.
func encode(id []byte, number int, result []byte, err error) answer {
	status := mcpclient.StatusOf(err)
	if id == nil {
		id = []byte("null")
	}
	text := make([]byte, 0, len(result)+64)
	text = fmt.Appendf(text, `{"id":%s,"status":%d`, exact.Compact(id), status)
	if result != nil {
		text = append(text, `,"result":`...)
		text = append(text, exact.Compact(result)...)
	}
	if err != nil && status != mcpclient.StatusToolError {
		message := hidden.EscapeJSON(exact.AppendQuote(nil, advice.Message(err)))
		text = fmt.Appendf(text, `,"error":%s,"line":%d`, message, number)
	}
	return answer{append(text, '}', '\n'), status}
}
