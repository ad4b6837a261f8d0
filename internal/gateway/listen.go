package gateway

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/mcpctl/mcpctl/internal/gateway/identity"
	"github.com/mcpctl/mcpctl/internal/wire"
)

// TokenEnv is the environment variable that holds the gateway's bearer token.
const TokenEnv = "MCPCTL_SERVE_TOKEN"

// HTTPOptions say where and how to listen.
type HTTPOptions struct {
	Listen            string // HOST:PORT; without a host, loopback
	Token             string // the shared one
	TokensFile        string
	OIDC              identity.OIDC
	CertFile, KeyFile string
	BehindProxy       bool // a proxy terminates TLS
}

// listen refuses to open the gateway to a network without a token and TLS.
// local is true where the only protection is that nobody else can connect.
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
	local = wire.IsLoopback(host) && !o.BehindProxy
	if err := o.check(local); err != nil {
		return nil, false, err
	}
	config, err := o.tlsConfig()
	if err != nil {
		return nil, false, err
	}
	listener, err = new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, false, err
	}
	if config != nil {
		listener = tls.NewListener(listener, config)
	}
	return listener, local, nil
}

func (o HTTPOptions) check(local bool) error {
	const shortestToken = 16
	switch {
	case (o.CertFile == "") != (o.KeyFile == ""):
		return errors.New("--tls-cert and --tls-key go together")
	case (o.OIDC.Issuer == "") != (o.OIDC.Audience == ""):
		return errors.New("--oidc-issuer and --oidc-audience go together")
	case o.TokensFile != "" && o.OIDC.Issuer != "":
		return errors.New("give --tokens or --oidc-issuer, and not both: a name must mean one caller")
	case !local && len(o.Token) < shortestToken && (o.Token != "" || !o.namesCallers()):
		return fmt.Errorf("beyond loopback the gateway needs a bearer token: "+
			"give --tokens or --oidc-issuer, or set %s to at least %d characters", TokenEnv, shortestToken)
	case !local && o.CertFile == "" && !o.BehindProxy:
		return errors.New("beyond loopback the gateway needs TLS: " +
			"give --tls-cert and --tls-key, or --behind-proxy if a proxy terminates it")
	}
	return nil
}

// namesCallers reports whether callers have names and groups of their own.
func (o HTTPOptions) namesCallers() bool { return o.TokensFile != "" || o.OIDC.Issuer != "" }

// tlsConfig returns nil if there is no certificate.
func (o HTTPOptions) tlsConfig() (*tls.Config, error) {
	if o.CertFile == "" {
		return nil, nil
	}
	certificate, err := tls.LoadX509KeyPair(o.CertFile, o.KeyFile)
	if err != nil {
		return nil, fmt.Errorf("cannot use --tls-cert and --tls-key: %w", err)
	}
	return &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}, nil
}
