package session

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpctl/mcpctl/internal/wire"
)

// A statusError is an HTTP status of 400 or more.
type statusError struct {
	code    int
	rpc     error  // an *RPCError, if the body held one
	reason  string // else the body, if it is short and not a page
	hint    string
	retryAt time.Time // from Retry-After
	unread  bool      // the status shows that the request was not acted on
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
func (g *guard) refusal(request *http.Request, response *http.Response, body []byte) error {
	code := response.StatusCode
	e := &statusError{code: code, retryAt: retryAt(response.Header.Get("Retry-After")), unread: isTurnedAway(code)}
	message, _ := decode(bytes.TrimSpace(body)) // many bodies are not JSON-RPC
	if refusal, ok := message.(*answer); ok {
		e.rpc = g.session.answerError(refusal.Error)
	} else if text := string(bytes.TrimSpace(body)); len(text) < 500 && !strings.HasPrefix(text, "<") {
		e.reason = g.session.opts.Secrets.Quote(text)
	}
	inSession := request.Header.Get(wire.HeaderSession) != ""
	switch {
	case code == http.StatusUnauthorized:
		e.hint = "Check the credential in bearer_token or headers, or add an oauth block."
	case !e.retryAt.IsZero() && e.passing():
		e.hint = fmt.Sprintf("It asks to be tried again in %s.", max(time.Until(e.retryAt), 0).Round(time.Second))
	case request.Method != http.MethodPost && inSession:
		// Only an optional stream was refused.
	case code == http.StatusNotFound && inSession && !isMethodNotFound(e):
		e.unread = true
		e.hint = "The HTTP session has expired. The next call opens another."
		g.session.fail(errExpired)
	case code == http.StatusBadRequest && inSession && !isInvalidParams(e):
		e.unread = bytes.Contains(bytes.ToLower(body), []byte("session")) && !answersRequest(message)
		g.session.fail(errExpired) // how many servers say that they do not know the session
	case code == http.StatusNotFound || code == http.StatusMethodNotAllowed:
		e.hint = "Check url, and whether the server needs an http block or an sse block."
	}
	return e
}

// isTurnedAway reports whether a status is one that is given at the door, before a request is acted on.
func isTurnedAway(code int) bool {
	return slices.Contains([]int{
		http.StatusUnauthorized, http.StatusForbidden, http.StatusMethodNotAllowed, http.StatusNotAcceptable,
		http.StatusProxyAuthRequired, http.StatusRequestEntityTooLarge, http.StatusUnsupportedMediaType,
		http.StatusTooManyRequests, http.StatusRequestHeaderFieldsTooLarge,
	}, code)
}

// answersRequest reports whether a server has got as far as the id of a request.
func answersRequest(message jsonrpc.Message) bool {
	response, ok := message.(*answer)
	if !ok {
		return false
	}
	_, isOurs := response.ID.Raw().(int64)
	return isOurs
}

// retryAt reads a Retry-After header. It returns the zero time for none.
func retryAt(header string) time.Time {
	if seconds, err := strconv.ParseUint(header, 10, 31); err == nil {
		return time.Now().Add(time.Duration(seconds) * time.Second)
	}
	at, _ := http.ParseTime(header)
	return at
}

// IsForbidden reports whether an error is HTTP 403, which a repeat would get again.
func IsForbidden(err error) bool {
	status, ok := errors.AsType[*statusError](err)
	return ok && status.code == http.StatusForbidden
}

func isMethodNotFound(err error) bool {
	rpc, ok := errors.AsType[*RPCError](err)
	return ok && rpc.MethodNotFound()
}

func isInvalidParams(err error) bool {
	rpc, ok := errors.AsType[*RPCError](err)
	return ok && rpc.InvalidParams()
}
