package gateway

import (
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/schema"
	"github.com/mcpctl/mcpctl/internal/wire"
)

// checkHeaders refuses headers that differ from the arguments, since a proxy in front may have acted on them.
// It reports whether the call may go on. If not, it has answered.
func (e *endpoint) checkHeaders(w http.ResponseWriter, r *http.Request, body []byte) bool {
	// The SDK refuses a name that cannot be decoded, or that differs from the one in the body.
	tool, _ := wire.DecodeHeader(r.Header.Get(wire.HeaderName))
	headers := e.gateway.current(r.Context()).headers[tool]
	if headers == nil {
		return true
	}
	message, _ := exact.Parse(body, exact.Lenient) // the gate refuses repeated arguments
	arguments := message.At("/params/arguments")
	for _, header := range headers {
		name := wire.HeaderParam + header.Name
		if agrees(header, r.Header.Values(name), arguments) {
			continue
		}
		problem := "the header " + name + " does not match the arguments"
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusBadRequest)
		_, _ = w.Write(refusal(message.Get("id").JSON(), mcp.CodeHeaderMismatch, problem))
		return false
	}
	return true
}

// agrees reports whether a header is given once with its argument's value, or not at all if there is none.
func agrees(header schema.Header, given []string, arguments *exact.Node) bool {
	want, present := header.Value(arguments)
	if !present {
		return len(given) == 0
	}
	if len(given) != 1 {
		return false
	}
	got, err := wire.DecodeHeader(given[0])
	return err == nil && got == want
}
