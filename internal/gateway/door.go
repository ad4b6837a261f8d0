package gateway

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strings"

	"github.com/mcpctl/mcpctl/internal/gateway/identity"
	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/internal/wire"
	"github.com/mcpctl/mcpctl/mcpclient"
)

// A door lets in the requests of known callers, with the caller in their context.
type door struct {
	gateway *Gateway
	opts    HTTPOptions
	callers identity.Source // nil if anyone who can connect may call
	file    *identity.File  // nil without one
}

func (g *Gateway) newDoor(ctx context.Context, opts HTTPOptions) (d *door, err error) {
	d = &door{gateway: g, opts: opts}
	switch {
	case opts.TokensFile != "":
		d.file, err = identity.OpenFile(opts.TokensFile, g.opts.Log, g.regroup)
		d.callers = d.file
	case opts.OIDC.Issuer != "":
		d.callers, err = identity.Discover(ctx, opts.OIDC, http.DefaultTransport)
	}
	if err != nil {
		return nil, err
	}
	if opts.Token != "" && d.callers != nil {
		g.opts.Log.Warn(TokenEnv+" is set, so that token is accepted too", "caller", identity.Shared)
	}
	if opts.Token != "" {
		d.callers = identity.WithShared(opts.Token, d.callers)
	}
	return d, nil
}

func (d *door) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host := hostOf(r, d.opts.BehindProxy)
		token := bearer(r)
		r.Header.Del("Authorization") // nothing further on has any use for it
		id, err := d.identify(r.Context(), token)
		if err != nil {
			d.refuse(w, r, host, err)
			return
		}
		ctx := mcpclient.WithCaller(r.Context(), mcpclient.Caller{Name: id.Name, Groups: id.Groups, Host: host})
		if r.Method == http.MethodGet || r.Header.Get(wire.HeaderMethod) == methodListen {
			var stop func()
			ctx, stop = d.whileValid(ctx, token)
			defer stop()
		}
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

var errNoToken = errors.New("a bearer token is required")

func (d *door) identify(ctx context.Context, token string) (identity.Identity, error) {
	switch {
	case d.callers == nil:
		return identity.Identity{Name: identity.Anonymous}, nil
	case token == "":
		return identity.Identity{}, errNoToken
	}
	return d.callers.Identify(ctx, token)
}

// whileValid ends a lasting stream once its token is revoked or has expired, since it holds the caller's servers.
func (d *door) whileValid(ctx context.Context, token string) (context.Context, func()) {
	ctx, cancel := context.WithCancel(ctx)
	stop := rescue.Every(ctx, keepAlive, func(ctx context.Context) {
		if _, err := d.identify(ctx, token); err != nil {
			cancel()
		}
	})
	return ctx, func() {
		cancel()
		stop()
	}
}

// refuse gives the reason only to the log.
func (d *door) refuse(w http.ResponseWriter, r *http.Request, host string, err error) {
	d.gateway.metrics.unauthorized.Add(1)
	if errors.Is(err, identity.ErrUnavailable) {
		http.Error(w, err.Error(), http.StatusServiceUnavailable) // on a 401 a client would throw its token away
		return
	}
	var challenge []string
	message := errNoToken.Error()
	if !errors.Is(err, errNoToken) {
		d.gateway.opts.Log.Warn("token refused", "host", host, "reason", hidden.Escape(cut(err.Error(), 0, 300)))
		challenge = append(challenge, `error="invalid_token"`)
		message = "the bearer token is not valid"
	}
	if d.opts.OIDC.Issuer != "" {
		challenge = append(challenge, fmt.Sprintf("resource_metadata=%q", d.opts.metadataURL(r)))
	}
	w.Header().Set("WWW-Authenticate", strings.TrimSpace("Bearer "+strings.Join(challenge, ", ")))
	http.Error(w, message, http.StatusUnauthorized)
}

func bearer(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// hostOf returns the address of a client. Of X-Forwarded-For, only the last entry is the proxy's own word.
func hostOf(r *http.Request, behindProxy bool) string {
	if behindProxy {
		forwarded := strings.Join(r.Header.Values("X-Forwarded-For"), ",")
		last := strings.TrimSpace(forwarded[strings.LastIndex(forwarded, ",")+1:])
		if address, err := netip.ParseAddr(last); err == nil {
			return address.WithZone("").String()
		}
	}
	host, _, _ := net.SplitHostPort(r.RemoteAddr)
	return host
}
