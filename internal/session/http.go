package session

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// linger lets a response stream reach its end, so that its TCP connection is used again.
	linger = 20 * time.Millisecond
	// farewell is how long the end of an HTTP session may take.
	farewell = 500 * time.Millisecond
)

// A remote is one of the SDK's HTTP transports.
type remote struct {
	session *Session
	conn    mcp.Connection
	client  *http.Client
	base    *http.Transport
}

// exchangeKey carries a message's exchange through the SDK to the guard.
type exchangeKey struct{}

// dial opens an HTTP transport. Only the older one, SSE, sends anything yet.
func dial(ctx context.Context, s *Session) (r *remote, err error) {
	endpoint := s.opts.Endpoint
	r = &remote{session: s, base: endpoint.Transport()}
	var next http.RoundTripper = r.base
	if endpoint.OAuth != nil {
		next = endpoint.OAuth.RoundTripper(r.base)
	}
	g := &guard{session: s, next: next}
	r.client = &http.Client{Transport: g, CheckRedirect: g.redirect}

	var t mcp.Transport = &mcp.StreamableClientTransport{
		Endpoint: endpoint.URL.String(), HTTPClient: r.client,
		MaxRetries: math.MaxInt, // the call has its timeout, and [exchange.resumed] counts the failures
	}
	if endpoint.SSE {
		t = &mcp.SSEClientTransport{Endpoint: endpoint.URL.String(), HTTPClient: r.client}
	}
	// The connection must outlive ctx, which ends the session only while it is being made.
	release := context.AfterFunc(ctx, func() { s.fail(context.Cause(ctx)) })
	defer release()
	r.conn, err = t.Connect(s.life)
	if err != nil {
		r.base.CloseIdleConnections()
		return nil, r.cause(err)
	}
	return r, nil
}

func (r *remote) Close() {
	_ = r.conn.Close() // the server forgets a session by itself in time
	r.base.CloseIdleConnections()
}

// Read returns only the errors that the SDK makes up for requests without an answer. The guard dispatches all else.
func (r *remote) Read(ctx context.Context) (jsonrpc.Message, error) {
	for {
		message, err := r.conn.Read(ctx)
		if errors.Is(err, io.EOF) {
			return nil, errors.New("the server closed the event stream")
		}
		if err != nil {
			return nil, r.cause(err)
		}
		if response, ok := message.(*jsonrpc.Response); ok && response.Error != nil {
			return &answer{Response: response}, nil
		}
	}
}

func (r *remote) Write(ctx context.Context, message jsonrpc.Message, x *exchange) error {
	// The response stream ends with the session, or shortly after ctx.
	stream, cancel := context.WithCancel(context.WithValue(r.session.life, exchangeKey{}, x))
	context.AfterFunc(ctx, func() { time.AfterFunc(linger, cancel) })
	if err := r.conn.Write(stream, message); err != nil {
		return r.cause(err)
	}
	return nil
}

// cause strips the SDK's wrapping, which quotes the URL and passes for a JSON-RPC error.
func (r *remote) cause(err error) error {
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	} else {
		// The SDK quotes no part of a message here, since it has seen none.
		err = errors.New(r.session.opts.Secrets.Quote(err.Error()))
	}
	if cause := context.Cause(r.session.life); cause != nil && !errors.As(err, new(*statusError)) {
		return cause
	}
	if _, ok := errors.AsType[x509.UnknownAuthorityError](err); ok {
		return fmt.Errorf("%w\nIf the server has a private certificate authority, name its file in ca_file", err)
	}
	if _, ok := errors.AsType[*net.OpError](err); ok {
		return fmt.Errorf("%w\nCheck url, and that the server is running", err)
	}
	return err
}
