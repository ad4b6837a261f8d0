package session

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpctl/mcpctl/internal/oauth"
)

const (
	headerVersion = "Mcp-Protocol-Version"
	headerSession = "Mcp-Session-Id"
)

// A guard sees every HTTP request of a session, redirects included. It adds
// the headers, keeps them to the server's origin, and bounds what comes back.
type guard struct {
	session *Session
	next    http.RoundTripper
	moved   sync.Map // a URL that redirected, to where it led
}

// redirect follows no redirect that turns a POST into a GET or sends a call twice.
// It remembers those of the handshake, so that calls go straight there.
func (g *guard) redirect(next *http.Request, via []*http.Request) error {
	x, _ := next.Context().Value(exchangeKey{}).(*exchange)
	if next.Method != via[0].Method || len(via) > 3 || x != nil && x.once {
		return fmt.Errorf("the server redirects (HTTP %d) instead of answering; set url to its final address", next.Response.StatusCode)
	}
	if oauth.SameOrigin(next.URL, via[0].URL) {
		g.moved.Store(via[0].URL.String(), next.URL)
	}
	return nil
}

func (g *guard) RoundTrip(request *http.Request) (*http.Response, error) {
	endpoint := g.session.opts.Endpoint
	if !oauth.SameOrigin(request.URL, endpoint.URL) {
		return nil, fmt.Errorf("the server points to another origin (%s), where nothing is sent; if you trust it, put it in url",
			quote(g.session.opts.Secrets, request.URL.Scheme+"://"+request.URL.Host))
	}
	ctx := request.Context()
	if request.Method == http.MethodDelete {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, farewell)
		defer cancel()
	}
	x, _ := ctx.Value(exchangeKey{}).(*exchange)
	if x == nil {
		x = g.session.exchange()
	}
	request = request.Clone(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteHeaders: func() { x.sent.Store(true) }}))
	if final, ok := g.moved.Load(request.URL.String()); ok {
		request.URL = final.(*url.URL)
	}
	maps.Copy(request.Header, endpoint.Headers)
	maps.Copy(request.Header, x.headers)
	if x.version != "" {
		// The SDK would add this only for its own client.
		request.Header.Set(headerVersion, x.version)
	}

	response, err := g.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if g.session.opts.Trace != nil {
		g.session.opts.Trace(fmt.Sprintf("< HTTP %d to %s", response.StatusCode, request.Method))
	}
	if isEventStream(response) && response.StatusCode < http.StatusBadRequest {
		response.Body = newEvents(response.Body, g.session.fail)
		return response, nil
	}

	// Failures are returned from here, where they cost one request. In the SDK they end the connection.
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, MaxMessage+1))
	switch {
	case err != nil:
		return nil, err
	case len(body) > MaxMessage:
		return nil, errTooLarge
	case response.StatusCode >= http.StatusBadRequest:
		return nil, g.refusal(request, response.StatusCode, body)
	case response.StatusCode < http.StatusMultipleChoices && x.answer != nil && !endpoint.SSE:
		if _, err := decodeBody(body); err != nil {
			return nil, fmt.Errorf("HTTP %d: %w", response.StatusCode, err)
		}
	}
	whole := *response
	whole.Body = io.NopCloser(bytes.NewReader(body))
	return &whole, nil
}

func isEventStream(response *http.Response) bool {
	media, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	return media == "text/event-stream"
}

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

func (g *guard) refusal(request *http.Request, code int, body []byte) error {
	e := &statusError{code: code}
	message, _ := decode(bytes.TrimSpace(body)) // many bodies are not JSON-RPC
	if response, ok := message.(*jsonrpc.Response); ok {
		e.rpc = g.session.answerError(response.Error)
	} else if text := string(bytes.TrimSpace(body)); len(text) < 500 && !strings.HasPrefix(text, "<") {
		e.reason = quote(g.session.opts.Secrets, text)
	}
	inSession := request.Header.Get(headerSession) != ""
	switch {
	case code == http.StatusUnauthorized:
		e.unread, e.hint = true, "Check the credential in bearer_token or headers, or add an oauth block."
	case request.Method != http.MethodPost && inSession:
		// Only an optional stream was refused.
	case code == http.StatusNotFound && inSession && !isMethodNotFound(e):
		e.unread, e.hint = true, "The HTTP session has expired. The next call opens another."
		g.session.fail(e)
	case code == http.StatusBadRequest && inSession && !isInvalidParams(e):
		g.session.fail(e) // how many servers say that they do not know the session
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
