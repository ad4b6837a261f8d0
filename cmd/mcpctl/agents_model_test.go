//go:build real

package main

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// A model stands in for one behind the APIs of OpenAI and Google. It calls some tools in turn, and then says "done".
type model struct {
	calls  []toolCall
	before func(step int) // may be nil

	mu      sync.Mutex
	offered []string // the names of the tools
	results []string // as JSON
}

// A toolCall names a tool by the end of its name, since each agent puts its own prefix before it.
type toolCall struct{ suffix, arguments string }

// A modelAPI is how one API carries tools, their results and replies.
type modelAPI struct {
	isResult func(value *exact.Node) bool
	call     func(tool offeredTool, id, arguments string) []string // the events of a reply
	text     []string
}

type offeredTool struct{ namespace, name string }

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	request, _ := exact.Parse(body)
	var api modelAPI
	switch {
	case strings.HasSuffix(r.URL.Path, "/responses"):
		api = responsesAPI()
	case strings.HasSuffix(r.URL.Path, "/chat/completions"):
		api = chatAPI()
	case strings.HasSuffix(r.URL.Path, ":streamGenerateContent"):
		api = geminiAPI()
	default:
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range m.reply(api, request) {
		fmt.Fprintf(w, "data: %s\n\n", event)
	}
}

func (m *model) reply(api modelAPI, request *exact.Node) []string {
	tools := toolsIn(request.Get("tools"), "")
	if tools == nil {
		return api.text // a request on the side, as for a title
	}
	var results []string
	for _, value := range request.Walk() {
		if api.isResult(value) {
			results = append(results, string(value.Raw))
		}
	}
	m.mu.Lock()
	m.results = results
	m.offered = nil
	for _, tool := range tools {
		m.offered = append(m.offered, tool.name)
	}
	m.mu.Unlock()

	step := len(results)
	if m.before != nil {
		m.before(step)
	}
	for _, tool := range tools {
		// Some agents have no hyphen in a name.
		plain := strings.NewReplacer("-", "_").Replace
		if step < len(m.calls) && strings.HasSuffix(plain(tool.name), plain(m.calls[step].suffix)) {
			return api.call(tool, fmt.Sprint("call_", step), m.calls[step].arguments)
		}
	}
	return api.text
}

func toolsIn(list *exact.Node, namespace string) (tools []offeredTool) {
	for _, entry := range list.Elements() {
		switch {
		case entry.Get("tools") != nil:
			tools = append(tools, toolsIn(entry.Get("tools"), entry.Get("name").Text())...)
		case entry.Get("functionDeclarations") != nil:
			tools = append(tools, toolsIn(entry.Get("functionDeclarations"), "")...)
		default:
			tools = append(tools, offeredTool{namespace, entry.Get("name").Text() + entry.At("/function/name").Text()})
		}
	}
	return tools
}

func responsesAPI() modelAPI {
	events := func(item string) []string {
		return []string{
			`{"type":"response.created","response":{"id":"r"}}`,
			`{"type":"response.output_item.done","item":` + item + `}`,
			`{"type":"response.completed","response":{"id":"r"}}`,
		}
	}
	return modelAPI{
		isResult: func(value *exact.Node) bool { return value.Get("type").Text() == "function_call_output" },
		call: func(tool offeredTool, id, arguments string) []string {
			const form = `{"type":"function_call","call_id":%q,"namespace":%q,"name":%q,"arguments":%q}`
			return events(fmt.Sprintf(form, id, tool.namespace, tool.name, arguments))
		},
		text: events(`{"type":"message","role":"assistant","content":[{"type":"output_text","text":"done"}]}`),
	}
}

func chatAPI() modelAPI {
	events := func(delta, reason string) []string {
		const form = `{"id":"r","object":"chat.completion.chunk","choices":[{"index":0,"delta":%s,"finish_reason":%q}]}`
		return []string{fmt.Sprintf(form, delta, reason), "[DONE]"}
	}
	return modelAPI{
		isResult: func(value *exact.Node) bool { return value.Get("role").Text() == "tool" },
		call: func(tool offeredTool, id, arguments string) []string {
			const form = `{"role":"assistant","tool_calls":[{"index":0,"id":%q,"type":"function","function":{"name":%q,"arguments":%q}}]}`
			return events(fmt.Sprintf(form, id, tool.name, arguments), "tool_calls")
		},
		text: events(`{"role":"assistant","content":"done"}`, "stop"),
	}
}

func geminiAPI() modelAPI {
	events := func(part string) []string {
		return []string{`{"candidates":[{"content":{"role":"model","parts":[` + part + `]},"finishReason":"STOP"}]}`}
	}
	return modelAPI{
		isResult: func(value *exact.Node) bool { return value.Get("functionResponse") != nil },
		call: func(tool offeredTool, _, arguments string) []string {
			return events(fmt.Sprintf(`{"functionCall":{"name":%q,"args":%s}}`, tool.name, arguments))
		},
		text: events(`{"text":"done"}`),
	}
}
