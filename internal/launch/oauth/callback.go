package oauth

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/internal/wire"
)

// listen opens the callback's port, and returns the redirect URI that leads to it.
func (c *Config) listen(ctx context.Context, port int) (listener net.Listener, redirect string, err error) {
	u, err := url.Parse(cmp.Or(c.RedirectURI, "http://127.0.0.1/callback"))
	if err != nil || u.Scheme != "http" || !wire.IsLoopback(u.Hostname()) {
		return nil, "", lasting("redirect_uri must use http and a loopback host")
	}
	host := u.Hostname()
	if strings.EqualFold(host, "localhost") {
		host = "127.0.0.1" // a resolver could lead that name anywhere
	}
	if port == 0 {
		port, _ = strconv.Atoi(u.Port()) // without one, any will do
	}
	listener, err = new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(host, strconv.Itoa(port)))
	if err != nil {
		return nil, "", fmt.Errorf("the login's callback needs its port: %w", err)
	}
	u.Host = net.JoinHostPort(u.Hostname(), strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	return listener, u.String(), nil
}

// awaitCallback calls start once it listens, and returns the query of the first request whose state is nonce.
func awaitCallback(ctx context.Context, listener net.Listener, nonce string, start func()) (url.Values, error) {
	answers := make(chan url.Values, 1)
	callback := func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("state") != nonce {
			http.Error(w, "This is not the login that mcpctl is waiting for.", http.StatusBadRequest)
			return
		}
		_, _ = io.WriteString(w, "mcpctl has the answer. You can close this page and return to the terminal.\n")
		select {
		case answers <- r.URL.Query():
		default:
		}
	}
	server := &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: http.HandlerFunc(callback)}
	stopped := rescue.Go(func() error { return server.Serve(listener) })
	defer func() {
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		_ = server.Shutdown(ctx) // lets the page above arrive
	}()
	start()
	select {
	case answer := <-answers:
		return answer, nil
	case err := <-stopped:
		return nil, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}
