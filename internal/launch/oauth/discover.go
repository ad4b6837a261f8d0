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
	challenges, _ := oauthex.ParseWWWAuthenticate(response.Header.Values("WWW-Authenticate")) // an unreadable one says nothing
	for _, c := range challenges {
		if strings.EqualFold(c.Scheme, "bearer") {
			return challenge{c.Params["resource_metadata"], strings.Fields(c.Params["scope"]), c.Params["error"] == "insufficient_scope"}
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
	origin, path := c.URL.Scheme+"://"+c.URL.Host, strings.TrimSuffix(c.URL.EscapedPath(), "/")
	const wellKnown = "/.well-known/oauth-protected-resource"
	places := []string{origin + wellKnown + path, origin + wellKnown}
	if ch.metadataURL != "" {
		places = []string{ch.metadataURL}
	}
	resource := oauthex.ProtectedResourceMetadata{Resource: origin + path}
	if _, err := firstDocument(ctx, c, client, places, &resource); err != nil {
		return nil, err
	}
	if c.Secrets.Text(resource.Resource) != resource.Resource {
		resource.Resource = origin // a credential in the path is for the server, and not for its issuer
	}
	issuer, named := c.Issuer, resource.AuthorizationServers
	switch {
	case !c.isOurs(resource.Resource):
		return nil, lasting("the server's metadata is for another resource, %s", c.quote(resource.Resource))
	case issuer == "" && len(named) > 0:
		issuer = named[0]
	case issuer == "":
		issuer = origin // revision 2025-03-26 has no resource metadata
	case len(named) > 0 && !slices.ContainsFunc(named, func(s string) bool { return sameIssuer(s, issuer) }):
		return nil, lasting("the server names the issuer %s, not the declared one; if you trust it, put it in issuer", c.quote(named[0]))
	}

	p := &provider{resource: resource.Resource, scopes: c.Scopes}
	for _, fallback := range [][]string{ch.scopes, resource.ScopesSupported} {
		if len(p.scopes) == 0 {
			p.scopes = fallback
		}
	}
	found, err := firstDocument(ctx, c, client, metadataPlaces(issuer), &p.AuthServerMeta)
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

func sameIssuer(a, b string) bool { return strings.TrimSuffix(a, "/") == strings.TrimSuffix(b, "/") }

// isOurs reports whether a resource identifier is the server's URL or a parent of it.
func (c *Config) isOurs(resource string) bool {
	u, err := url.Parse(resource)
	return err == nil && wire.SameOrigin(u, c.URL) && strings.HasPrefix(c.URL.Path+"/", strings.TrimSuffix(u.Path, "/")+"/")
}

// metadataPlaces follows the order in the spec's "Authorization Server Metadata Discovery".
func metadataPlaces(issuer string) []string {
	u, err := url.Parse(issuer)
	if err != nil {
		return nil
	}
	const oauth, openID = "/.well-known/oauth-authorization-server", "/.well-known/openid-configuration"
	origin, path := u.Scheme+"://"+u.Host, strings.TrimSuffix(u.EscapedPath(), "/")
	return []string{origin + oauth + path, origin + openID + path, origin + path + openID}
}

// checkSecure allows plain HTTP only on loopback, and only if the configuration already points there.
func (c *Config) checkSecure(address string) error {
	u, err := url.Parse(address)
	local := wire.IsLoopback(c.URL.Hostname()) || strings.HasPrefix(c.Issuer, "http:")
	if err != nil || u.Scheme != "https" && (u.Scheme != "http" || !local || !wire.IsLoopback(u.Hostname())) {
		return lasting("the endpoint %s does not use https", c.quote(address))
	}
	return nil
}

func firstDocument[T any](ctx context.Context, c *Config, client *http.Client, places []string, into *T) (found bool, err error) {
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
		case response.StatusCode == http.StatusOK && json.Unmarshal(body, into) == nil:
			return true, nil
		}
	}
	return false, nil
}

// registration picks the way of sending a client secret that the issuer supports.
func (p *provider) registration(clientID string, hasSecret bool) registration {
	r := registration{Issuer: p.Issuer, TokenURL: p.TokenEndpoint, Resource: p.resource, ClientID: clientID, AuthMethod: authNone}
	if methods := p.TokenEndpointAuthMethodsSupported; hasSecret && (len(methods) == 0 || slices.Contains(methods, authBasic)) {
		r.AuthMethod = authBasic
	} else if hasSecret {
		r.AuthMethod = authPost
	}
	return r
}
