package gateway

import (
	"net/http"
	"net/url"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
)

// metadataPath is where a client learns which issuer to ask for a token, by RFC 9728.
const metadataPath = "/.well-known/oauth-protected-resource"

func (o HTTPOptions) serveMetadata(w http.ResponseWriter, r *http.Request) {
	// A client asks for a token for this resource, and an issuer makes that the audience.
	resource := o.OIDC.Audience
	if o.audienceURL() == nil {
		resource = o.origin(r) + "/" + r.PathValue("endpoint")
	}
	auth.ProtectedResourceMetadataHandler(&oauthex.ProtectedResourceMetadata{
		Resource:               resource,
		ResourceName:           "mcpctl",
		AuthorizationServers:   []string{o.OIDC.Issuer},
		BearerMethodsSupported: []string{"header"},
	}).ServeHTTP(w, r)
}

func (o HTTPOptions) metadataURL(r *http.Request) string {
	if r.URL.Path == "/" {
		return o.origin(r) + metadataPath
	}
	return o.origin(r) + metadataPath + "/mcp"
}

// origin returns how the client of a request reaches the gateway. A proxy may have changed the Host header.
func (o HTTPOptions) origin(r *http.Request) string {
	if audience := o.audienceURL(); audience != nil && o.BehindProxy {
		return audience.Scheme + "://" + audience.Host
	}
	if r.TLS != nil || o.BehindProxy {
		return "https://" + r.Host
	}
	return "http://" + r.Host
}

// audienceURL returns nil if the audience is a mere name.
func (o HTTPOptions) audienceURL() *url.URL {
	audience, err := url.Parse(o.OIDC.Audience)
	if err != nil || audience.Scheme != "https" && audience.Scheme != "http" {
		return nil
	}
	return audience
}
