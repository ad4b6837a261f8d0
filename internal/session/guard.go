package session

import (
	"bytes"
	"cmp"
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

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/launch/oauth"
	"github.com/mcpctl/mcpctl/internal/wire"
)

var errExpired = errors.New("the server has ended the HTTP session")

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
	isCall := x != nil && x.once
	if next.Method != via[0].Method || len(via) > 3 || isCall {
		return fmt.Errorf("the server redirects (HTTP %d) instead of answering; set url to its final address",
			next.Response.StatusCode)
	}
	if wire.SameOrigin(next.URL, via[0].URL) {
		g.moved.Store(via[0].URL.String(), next.URL)
	}
	return nil
}

func (g *guard) RoundTrip(request *http.Request) (*http.Response, error) {
	endpoint := g.session.opts.Endpoint
	if !wire.SameOrigin(request.URL, endpoint.URL) {
		origin := g.session.opts.Secrets.Quote(request.URL.Scheme + "://" + request.URL.Host)
		return nil, fmt.Errorf("the server points to another origin (%s), where nothing is sent; "+
			"if you trust it, put it in url", origin)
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
	response, err := g.exchange(g.prepare(ctx, request, x), x)
	if request.Method == http.MethodPost && turnedAway(err) {
		x.sent.Store(false)
	}
	if lastID := request.Header.Get("Last-Event-ID"); lastID != "" {
		return x.resumed(lastID, response, err)
	}
	return response, err
}

// turnedAway reports whether an error shows that the server did not act on a request.
func turnedAway(err error) bool {
	if status, ok := errors.AsType[*statusError](err); ok && status.unread {
		return true
	}
	_, unauthorised := errors.AsType[*oauth.Error](err)
	return unauthorised
}

// prepare returns a copy of request with its final URL and headers, which marks x as sent when it goes out.
func (g *guard) prepare(ctx context.Context, request *http.Request, x *exchange) *http.Request {
	trace := &httptrace.ClientTrace{WroteHeaders: func() {
		x.sent.Store(true)
		x.left.Store(true)
	}}
	request = request.Clone(httptrace.WithClientTrace(ctx, trace))
	if final, ok := g.moved.Load(request.URL.String()); ok {
		request.URL = final.(*url.URL)
	}
	for name, value := range x.trace.All {
		request.Header.Set(name, value)
	}
	maps.Copy(request.Header, g.session.opts.Endpoint.Headers)
	maps.Copy(request.Header, x.headers)
	if x.version != "" {
		// Unless the message itself names its revision, the SDK adds this only for its own client.
		request.Header.Set(wire.HeaderVersion, x.version)
	}

	// Under these names as Go spells them, net/http would post again after a broken connection.
	for _, name := range []string{"Idempotency-Key", "X-Idempotency-Key"} {
		if values, ok := request.Header[name]; ok {
			delete(request.Header, name)
			request.Header[strings.ToLower(name)] = values
		}
	}
	return request
}

// exchange sends a request. The messages that come back go to the session, and not through the SDK: see [events].
func (g *guard) exchange(request *http.Request, x *exchange) (*http.Response, error) {
	response, err := g.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if g.session.opts.Trace != nil {
		g.session.opts.Trace(fmt.Sprintf("< HTTP %d to %s", response.StatusCode, request.Method))
	}
	if isEventStream(response) && response.StatusCode < http.StatusBadRequest {
		response.Body = newEvents(response.Body, g.session, x.id)
		return response, nil
	}

	// Failures are returned from here, where they cost one request. In the SDK some would end the connection.
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, exact.MaxMessage+1))
	switch {
	case err != nil:
		return nil, err
	case len(body) > exact.MaxMessage:
		return nil, errTooLarge
	case response.StatusCode >= http.StatusBadRequest:
		return nil, g.refusal(request, response, body)
	}
	whole := *response
	if response.StatusCode < http.StatusMultipleChoices && x.id != 0 && !g.session.opts.Endpoint.SSE {
		if err := g.dispatch(body, x); err != nil {
			return nil, fmt.Errorf("HTTP %d: %w", response.StatusCode, err)
		}
		body = emptyAnswer(x.id)
		whole.Header.Set("Content-Type", "application/json") // whatever the server has called it
	}
	whole.Body = io.NopCloser(bytes.NewReader(body))
	return &whole, nil
}

// dispatch gives the session the messages of a body, which must have some.
func (g *guard) dispatch(body []byte, x *exchange) error {
	messages, err := decodeAll(bytes.TrimSpace(bytes.TrimPrefix(body, []byte(byteOrderMark))))
	if messages == nil {
		return cmp.Or(err, errNoMessage)
	}
	g.session.dispatchFor(x.id, messages)
	return nil
}

func isEventStream(response *http.Response) bool {
	media, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	return media == "text/event-stream"
}
