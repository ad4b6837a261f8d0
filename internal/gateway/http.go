package gateway

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/mcpclient"
)

// ListenAndServe serves Streamable HTTP until ctx is done, and then lets the calls in flight finish.
func (g *Gateway) ListenAndServe(ctx context.Context, opts HTTPOptions) error {
	if err := g.view.reading.Err; err != nil {
		return err // here a person or a supervisor is watching
	}
	listener, local, err := opts.listen(ctx)
	if err != nil {
		return err
	}
	defer listener.Close()
	door, err := g.newDoor(ctx, opts)
	if err != nil {
		return err
	}
	if door.file != nil {
		stop := rescue.Every(ctx, time.Second, func(context.Context) { door.file.Refresh() })
		defer stop()
	}
	if !opts.namesCallers() {
		g.groupsWarning = "no caller has groups without --tokens or --oidc-issuer, so nobody can call these tools"
	}
	g.warn()
	endpoint := door.guard(g.newEndpoint())
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", g.healthz)
	mux.Handle("GET /metrics", door.guard(http.HandlerFunc(g.serveMetrics)))
	if opts.OIDC.Issuer != "" {
		mux.HandleFunc("GET "+metadataPath, opts.serveMetadata)
		mux.HandleFunc("GET "+metadataPath+"/{endpoint...}", opts.serveMetadata)
	}
	mux.Handle("/mcp", endpoint)
	mux.Handle("/{$}", endpoint)
	server := &http.Server{
		Handler:           sameSite(local, mux),
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          slog.NewLogLogger(g.opts.Log.Handler(), slog.LevelWarn),
	}

	endpointURL := url.URL{Scheme: "http", Host: listener.Addr().String(), Path: "/mcp"}
	if opts.CertFile != "" {
		endpointURL.Scheme = "https"
	}
	g.opts.Log.Info("serving", "transport", "http", "url", endpointURL.String(), "tools", len(g.current(ctx).Tools))
	return g.run(ctx, func() error {
		defer g.visits.close()
		failed := rescue.Go(func() error { return server.Serve(listener) })
		select {
		case err := <-failed:
			return err
		case <-ctx.Done():
			return g.drain(context.WithoutCancel(ctx), server)
		}
	})
}

// drain waits for the calls in flight, each of which has its timeout, and not for a client that has stalled.
func (g *Gateway) drain(ctx context.Context, server *http.Server) error {
	for {
		// A call that ends during this round gets the next one to write its answer.
		busy := slices.ContainsFunc(g.client.Health(), func(h mcpclient.Health) bool {
			return h.InFlight+h.Waiting > 0
		})
		round, cancel := context.WithTimeout(ctx, time.Second)
		err := server.Shutdown(round)
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
		if !busy {
			return server.Close()
		}
	}
}

func (g *Gateway) healthz(w http.ResponseWriter, r *http.Request) {
	if g.current(r.Context()).reading.Err != nil {
		http.Error(w, unreadable, http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}
