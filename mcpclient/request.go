package mcpclient

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/state"
)

// The methods that pass the gate.
const (
	methodCall     = "tools/call"
	methodPrompt   = "prompts/get"
	methodRead     = "resources/read"
	methodComplete = "completion/complete"
)

// A request is what a caller wants of a server.
type request struct {
	method       string
	kind         state.Kind
	server, name string
	arguments    json.RawMessage
}

// subject names a request in the audit log.
func (r *request) subject() string {
	if r.kind == state.KindTool {
		return r.server + "/" + r.name
	}
	return string(r.kind) + " " + r.server + "/" + r.name
}

// params returns the inside of the request's params, given the arguments that the gate has passed.
func (r *request) params(arguments *exact.Node) []byte {
	name := exact.AppendQuote(nil, r.name)
	text := exact.Compact(arguments.Raw)
	members := text[1 : len(text)-1]
	switch {
	case r.method == methodRead:
		return fmt.Appendf(nil, `"uri":%s`, name)
	case r.method == methodComplete && r.kind == state.KindPrompt:
		return fmt.Appendf(nil, `"ref":{"type":"ref/prompt","name":%s},%s`, name, members)
	case r.method == methodComplete:
		return fmt.Appendf(nil, `"ref":{"type":"ref/resource","uri":%s},%s`, name, members)
	}
	return slices.Concat([]byte(`"name":`), name, []byte(`,"arguments":`), text)
}

// header returns what the request names in Mcp-Name.
func (r *request) header() string {
	if r.method == methodComplete {
		return ""
	}
	return r.name
}
