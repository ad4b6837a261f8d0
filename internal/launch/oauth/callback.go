package oauth

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/mcpctl/mcpctl/internal/rescue"
)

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
