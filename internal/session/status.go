package session

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpctl/mcpctl/internal/wire"
)

// A statusError is an HTTP status of 400 or more.
type statusError struct {
	code   int
	rpc    error  // an *RPCError, if the body held one
	reason string // else the body, if it is short and not a page
	hint   string
	unread bool // the status shows that the request was not acted on
}

func (e *statusError) Unwrap() error { return e.rpc }

func (e *statusError) Error() string {
	message := fmt.Sprintf("HTTP %d %s", e.code, http.StatusText(e.code))
	if e.rpc != nil {
		message += ": " + e.rpc.Error()
	} else if e.reason != "" {
		message += ": " + e.reason
	}
	if e.hint != "" {
		message += "\n" + e.hint
	}
	return message
}

// passing reports whether the status says nothing about what the server supports.
func (e *statusError) passing() bool {
	return e.code > http.StatusNotImplemented || e.code == http.StatusTooManyRequests || e.code == http.StatusUnauthorized
}

// refusal returns the error for a status of 400 or more. It ends a session that the server no longer knows.
func (g *guard) refusal(request *http.Request, code int, body []byte) error {
	e := &statusError{code: code}
	message, _ := decode(bytes.TrimSpace(body)) // many bodies are not JSON-RPC
	if response, ok := message.(*jsonrpc.Response); ok {
		e.rpc = g.session.answerError(response.Error)
	} else if text := string(bytes.TrimSpace(body)); len(text) < 500 && !strings.HasPrefix(text, "<") {
		e.reason = g.session.opts.Secrets.Quote(text)
	}
	inSession := request.Header.Get(wire.HeaderSession) != ""
	switch {
	case code == http.StatusUnauthorized:
		e.unread = true
		e.hint = "Check the credential in bearer_token or headers, or add an oauth block."
	case request.Method != http.MethodPost && inSession:
		// Only an optional stream was refused.
	case code == http.StatusNotFound && inSession && !isMethodNotFound(e):
		e.unread = true
		e.hint = "The HTTP session has expired. The next call opens another."
		g.session.fail(errExpired)
	case code == http.StatusBadRequest && inSession && !isInvalidParams(e):
		g.session.fail(errExpired) // how many servers say that they do not know the session
	case code == http.StatusNotFound || code == http.StatusMethodNotAllowed:
		e.hint = "Check url, and whether the server needs an http block or an sse block."
	}
	return e
}

func isMethodNotFound(err error) bool {
	rpc, ok := errors.AsType[*RPCError](err)
	return ok && rpc.Code == jsonrpc.CodeMethodNotFound
}

func isInvalidParams(err error) bool {
	rpc, ok := errors.AsType[*RPCError](err)
	return ok && rpc.InvalidParams()
}
