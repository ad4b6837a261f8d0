package launch

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/mcpctl/mcpctl/internal/file/textfile"
	"github.com/mcpctl/mcpctl/internal/launch/oauth"
	"github.com/mcpctl/mcpctl/internal/launch/pins"
	"github.com/mcpctl/mcpctl/internal/model/template"
	"github.com/mcpctl/mcpctl/internal/secret"
	"github.com/mcpctl/mcpctl/internal/wire"
	"github.com/mcpctl/mcpctl/state"
)

// An Endpoint is a server that is reached over HTTP, with its credentials filled in.
type Endpoint struct {
	URL     *url.URL
	SSE     bool // the transport of 2024-11-05, not Streamable HTTP
	Headers http.Header
	RootCAs *x509.CertPool // nil for the system's
	OAuth   *oauth.Config
}

// Transport returns an HTTP transport that trusts what e does, and honours HTTPS_PROXY.
func (e *Endpoint) Transport() *http.Transport {
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		TLSClientConfig:     &tls.Config{RootCAs: e.RootCAs, MinVersion: tls.VersionTLS12},
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: 64,
		IdleConnTimeout:     30 * time.Second,
	}
}

// LogoutEndpoint returns the endpoint of an HTTP server even if a credential is missing.
func (s *Server) LogoutEndpoint() (*Endpoint, error) { return s.endpoint(s.redactor()) }

func (s *Server) endpoint(secrets *secret.Redactor) (*Endpoint, error) {
	declared := s.Launch.Endpoint()
	escaped := func(env string) string { return wire.EscapeQuery(s.trimmed(env)) }
	location, err := url.Parse(template.Expand(declared.URL, escaped))
	if err != nil {
		return nil, errors.New("its url is not valid")
	}
	e := &Endpoint{URL: location, SSE: s.Launch.SSE != nil, Headers: make(http.Header)}
	for name, value := range declared.Headers {
		e.Headers.Set(name, template.Expand(value, s.trimmed))
	}
	if declared.BearerToken != "" {
		e.Headers.Set("Authorization", "Bearer "+template.Expand(declared.BearerToken, s.trimmed))
	}
	if o := declared.OAuth; o != nil {
		e.OAuth = &oauth.Config{
			OAuth:   *o,
			Server:  s.Address,
			URL:     location,
			Headers: e.Headers,
			Secret:  template.Expand(o.ClientSecret, s.trimmed),
			Key:     template.Expand(o.PrivateKey, s.trimmed),
			Secrets: secrets,
		}
	}
	if declared.CAFile != "" {
		e.RootCAs, err = s.authorities(declared)
	}
	return e, err
}

func (s *Server) authorities(e *state.Endpoint) (*x509.CertPool, error) {
	pem, err := textfile.Read(pins.Path(s.Dir, e.CAFile))
	if err != nil {
		return nil, &Error{Kind: Setup, Reason: "the ca_file of " + s.Address + " cannot be read", Cause: err}
	}
	if digest, _ := pins.DigestOf(bytes.NewReader(pem)); digest != e.CADigest {
		return nil, drifted("the ca_file of "+s.Address+" no longer matches the lock", nil)
	}
	pool, err := x509.SystemCertPool()
	if err != nil {
		pool = x509.NewCertPool()
	}
	pool.AppendCertsFromPEM(pem)
	return pool, nil
}
