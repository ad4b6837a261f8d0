package gateway

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/internal/wire"
	"github.com/mcpctl/mcpctl/mcpclient"
)

// TokenEnv is the environment variable that holds the gateway's bearer token.
const TokenEnv = "MCPCTL_SERVE_TOKEN"

// HTTPOptions say where and how to listen.
type HTTPOptions struct {
	Listen            string // HOST:PORT; without a host, loopback
	Token             string
	CertFile, KeyFile string
	BehindProxy       bool // a proxy terminates TLS
}

// local is true where the only protection is that nobody else can connect.
func (o HTTPOptions) local(host string) bool { return wire.IsLoopback(host) && !o.BehindProxy }

func (o HTTPOptions) listen(ctx context.Context) (listener net.Listener, local bool, err error) {
	if !strings.Contains(o.Listen, ":") {
		o.Listen = ":" + o.Listen
	}
	host, port, err := net.SplitHostPort(o.Listen)
	if err != nil {
		return nil, false, fmt.Errorf("--http takes HOST:PORT or :PORT: %w", err)
	}
	if host == "" {
		host = "127.0.0.1"
	}
	const shortestToken = 16
	switch local = o.local(host); {
	case (o.CertFile == "") != (o.KeyFile == ""):
		return nil, false, errors.New("--tls-cert and --tls-key go together")
	case !local && len(o.Token) < shortestToken:
		return nil, false, fmt.Errorf("beyond loopback the gateway needs a bearer token: set %s to at least %d characters", TokenEnv, shortestToken)
	case !local && o.CertFile == "" && !o.BehindProxy:
		return nil, false, errors.New("beyond loopback the gateway needs TLS: give --tls-cert and --tls-key, or --behind-proxy if a proxy terminates it")
	}
	var config *tls.Config
	if o.CertFile != "" {
		certificate, err := tls.LoadX509KeyPair(o.CertFile, o.KeyFile)
		if err != nil {
			return nil, false, fmt.Errorf("cannot use --tls-cert and --tls-key: %w", err)
		}
		config = &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}
	}
	if listener, err = new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(host, port)); err == nil && config != nil {
		listener = tls.NewListener(listener, config)
	}
	return listener, local, err
}

// ListenAndServe serves Streamable HTTP until ctx is done, and then lets the calls in flight finish.
func (g *Gateway) ListenAndServe(ctx context.Context, opts HTTPOptions) error {
	listener, local, err := opts.listen(ctx)
	if err != nil {
		return err
	}
	endpoint := &streams{gateway: g, stop: ctx, next: mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return g.server },
		&mcp.StreamableHTTPOptions{Stateless: true, DisableLocalhostProtection: true, MaxRequestBodyBytes: exact.MaxMessage})}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", g.healthz)
	mux.Handle("/mcp", authorized(opts.Token, endpoint))
	mux.Handle("/{$}", authorized(opts.Token, endpoint))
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
		select {
		case err := <-rescue.Go(func() error { return server.Serve(listener) }):
			return err
		case <-ctx.Done():
			return g.drain(context.WithoutCancel(ctx), server)
		}
	})
}

// drain waits for the calls in flight, each of which has its timeout, and not for a client that has stalled.
func (g *Gateway) drain(ctx context.Context, server *http.Server) error {
	for {
		busy := slices.ContainsFunc(g.client.Health(), func(h mcpclient.Health) bool { return h.InFlight+h.Waiting > 0 })
		round, cancel := context.WithTimeout(ctx, time.Second)
		err := server.Shutdown(round)
		if cancel(); !errors.Is(err, context.DeadlineExceeded) {
			return err
		} else if !busy {
			return server.Close()
		}
	}
}

func (g *Gateway) healthz(w http.ResponseWriter, r *http.Request) {
	if g.current(r.Context()).reading.Err != nil {
		http.Error(w, unavailable, http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}

// sameSite keeps web pages out, also those whose name has been made to point at loopback.
func sameSite(local bool, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		origin, err := url.Parse(r.Header.Get("Origin"))
		switch {
		case local && !wire.IsLoopback((&url.URL{Host: r.Host}).Hostname()):
			http.Error(w, "the Host header does not name loopback", http.StatusForbidden)
		case err != nil, origin.String() != "" && origin.Host != r.Host && (!local || !wire.IsLoopback(origin.Hostname())):
			http.Error(w, "requests from another origin are refused", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func authorized(token string, next http.Handler) http.Handler {
	if token == "" {
		return next
	}
	want := sha256.Sum256([]byte(token))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		if got := sha256.Sum256([]byte(given)); !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare(got[:], want[:]) != 1 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "a bearer token is required", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}
