package oauth

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/mcpctl/mcpctl/internal/wire"
)

// A challenge is what a server's WWW-Authenticate header says.
type challenge struct {
	metadataURL       string
	scopes            []string
	insufficientScope bool
}

func challengeOf(response *http.Response) challenge {
	// A header that cannot be read says nothing.
	challenges, _ := oauthex.ParseWWWAuthenticate(response.Header.Values("WWW-Authenticate"))
	for _, c := range challenges {
		if strings.EqualFold(c.Scheme, "bearer") {
			return challenge{
				metadataURL:       c.Params["resource_metadata"],
				scopes:            strings.Fields(c.Params["scope"]),
				insufficientScope: c.Params["error"] == "insufficient_scope",
			}
		}
	}
	return challenge{}
}

// A provider is what discovery found.
type provider struct {
	oauthex.AuthServerMeta
	resource string
	scopes   []string // to ask for
}

// discover finds the issuer's endpoints. A declared issuer is the only one that is ever asked.
func (c *Config) discover(ctx context.Context, client *http.Client, ch challenge) (*provider, error) {
	resource, err := c.describeResource(ctx, client, ch)
	if err != nil {
		return nil, err
	}
	issuer, err := c.chooseIssuer(resource.AuthorizationServers)
	if err != nil {
		return nil, err
	}

	p := &provider{resource: resource.Resource, scopes: c.Scopes}
	for _, fallback := range [][]string{ch.scopes, resource.ScopesSupported} {
		if len(p.scopes) == 0 {
			p.scopes = fallback
		}
	}
	found, err := c.firstDocument(ctx, client, metadataPlaces(issuer), &p.AuthServerMeta)
	switch {
	case err != nil:
		return nil, err
	case !found:
		return nil, lasting("the issuer %s publishes no metadata; check issuer", c.quote(issuer))
	case !sameIssuer(p.Issuer, issuer):
		return nil, lasting("the metadata of the issuer %s claims to be that of %s", c.quote(issuer), c.quote(p.Issuer))
	}
	return p, c.checkSecure(p.TokenEndpoint)
}

// describeResource returns the server's metadata (RFC 9728). Where it publishes none, its URL is the resource.
func (c *Config) describeResource(
	ctx context.Context, client *http.Client, ch challenge,
) (*oauthex.ProtectedResourceMetadata, error) {
	const wellKnown = "/.well-known/oauth-protected-resource"
	origin, path := splitURL(c.URL)
	places := []string{origin + wellKnown + path, origin + wellKnown}
	if ch.metadataURL != "" {
		places = []string{ch.metadataURL}
	}
	metadata := &oauthex.ProtectedResourceMetadata{Resource: origin + path}
	if _, err := c.firstDocument(ctx, client, places, metadata); err != nil {
		return nil, err
	}
	if c.Secrets.Text(metadata.Resource) != metadata.Resource {
		metadata.Resource = origin // a credential in the path is for the server, and not for its issuer
	}
	if !c.isOurs(metadata.Resource) {
		return nil, lasting("the server's metadata is for another resource, %s", c.quote(metadata.Resource))
	}
	return metadata, nil
}

// chooseIssuer returns the declared issuer, or else the first of those that the server names.
func (c *Config) chooseIssuer(named []string) (string, error) {
	isDeclared := func(issuer string) bool { return sameIssuer(issuer, c.Issuer) }
	switch {
	case c.Issuer == "" && len(named) > 0:
		return named[0], nil
	case c.Issuer == "":
		origin, _ := splitURL(c.URL) // revision 2025-03-26 has no resource metadata
		return origin, nil
	case len(named) > 0 && !slices.ContainsFunc(named, isDeclared):
		return "", lasting("the server names the issuer %s, not the declared one; if you trust it, put it in issuer",
			c.quote(named[0]))
	}
	return c.Issuer, nil
}

// splitURL returns the two parts between which a well-known name goes.
func splitURL(u *url.URL) (origin, path string) {
	return u.Scheme + "://" + u.Host, strings.TrimSuffix(u.EscapedPath(), "/")
}

func sameIssuer(a, b string) bool { return strings.TrimSuffix(a, "/") == strings.TrimSuffix(b, "/") }

// isOurs reports whether a resource identifier is the server's URL or a parent of it.
func (c *Config) isOurs(resource string) bool {
	u, err := url.Parse(resource)
	if err != nil || !wire.SameOrigin(u, c.URL) {
		return false
	}
	return strings.HasPrefix(c.URL.Path+"/", strings.TrimSuffix(u.Path, "/")+"/")
}

// metadataPlaces follows the order in the spec's "Authorization Server Metadata Discovery".
func metadataPlaces(issuer string) []string {
	u, err := url.Parse(issuer)
	if err != nil {
		return nil
	}
	const (
		oauth  = "/.well-known/oauth-authorization-server"
		openID = "/.well-known/openid-configuration"
	)
	origin, path := splitURL(u)
	return []string{origin + oauth + path, origin + openID + path, origin + path + openID}
}

// checkSecure allows plain HTTP only on loopback, and only if the configuration already points there.
func (c *Config) checkSecure(endpoint string) error {
	local := wire.IsLoopback(c.URL.Hostname()) || strings.HasPrefix(c.Issuer, "http:")
	if u, err := url.Parse(endpoint); err == nil {
		onLoopback := u.Scheme == "http" && wire.IsLoopback(u.Hostname())
		if u.Scheme == "https" || local && onLoopback {
			return nil
		}
	}
	return lasting("the endpoint %s does not use https", c.quote(endpoint))
}

// firstDocument decodes the first of the places that has a document, and reports whether any had.
// A failure of the server is an error: it does not show that there is none.
func (c *Config) firstDocument(ctx context.Context, client *http.Client, places []string, into any) (bool, error) {
	for _, place := range slices.Compact(places) {
		if err := c.checkSecure(place); err != nil {
			return false, err
		}
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, place, nil)
		if err != nil {
			return false, err
		}
		response, err := client.Do(request)
		if err != nil {
			return false, err
		}
		body, err := io.ReadAll(io.LimitReader(response.Body, 1<<20))
		_ = response.Body.Close()
		switch {
		case err != nil:
			return false, err
		case response.StatusCode >= http.StatusInternalServerError:
			return false, fmt.Errorf("%s answered with HTTP %d", c.quote(place), response.StatusCode)
		case response.StatusCode != http.StatusOK:
			continue
		}
		if err := json.Unmarshal(body, into); err == nil {
			return true, nil
		}
	}
	return false, nil
}

// registration picks the way of sending a client secret that the issuer supports.
func (p *provider) registration(clientID string, hasSecret bool) registration {
	r := registration{Issuer: p.Issuer, TokenURL: p.TokenEndpoint, Resource: p.resource, ClientID: clientID}
	methods := p.TokenEndpointAuthMethodsSupported
	switch {
	case !hasSecret:
		r.AuthMethod = authNone
	case len(methods) == 0, slices.Contains(methods, authBasic): // the default of RFC 8414
		r.AuthMethod = authBasic
	default:
		r.AuthMethod = authPost
	}
	return r
}
