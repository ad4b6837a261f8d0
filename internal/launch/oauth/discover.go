package oauth

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/wire"
)

// A provider is what discovery found.
type provider struct {
	issuer   string // as it was declared or named
	resource string // empty if none is sent
	scopes   []string
	metadata
}

// metadata is what an issuer says of itself (RFC 8414). A list is empty if it says nothing.
type metadata struct {
	name                                    string
	authorizationURL, tokenURL, registerURL string
	authMethods, pkceMethods                []string
	grantTypes, knownScopes                 []string
	namesItself                             bool // in the answer to a login (RFC 9207)
	readsClientDocuments                    bool
}

// discover finds the issuer's endpoints. A declared issuer is the only one that is ever asked.
func (c *client) discover(ctx context.Context, ch challenge) (*provider, error) {
	r, err := c.describeResource(ctx, ch)
	if err != nil {
		return nil, err
	}
	p := &provider{scopes: c.Scopes}
	for _, fallback := range [][]string{ch.scopes, r.scopes} {
		if len(p.scopes) == 0 {
			p.scopes = fallback
		}
	}
	p.issuer, err = c.chooseIssuer(r.issuers)
	if err != nil {
		return nil, err
	}
	p.resource, err = c.nameResource(r, p.issuer)
	if err != nil {
		return nil, err
	}
	// In revision 2025-03-26 a server names no issuer: it is its own.
	isOwnIssuer := len(r.issuers) == 0 && ch.metadataURL == "" && sameIssuer(p.issuer, c.origin())
	p.metadata, err = c.describeIssuer(ctx, p.issuer, isOwnIssuer)
	if err != nil {
		return nil, err
	}
	return p, c.vet(p)
}

// chooseIssuer returns the declared issuer, or else the first of those that the server names.
func (c *Config) chooseIssuer(named []string) (string, error) {
	switch {
	case c.Issuer == "" && (c.Secret != "" || c.Key != ""):
		return "", lasting("a client credential needs issuer, or it would go to whichever one the server names")
	case len(named) == 0:
		return cmp.Or(c.Issuer, c.origin()), nil
	case c.Issuer == "":
		return named[0], nil
	case slices.ContainsFunc(named, c.isDeclared):
		return c.Issuer, nil
	}
	return "", lasting("the server names the issuer %s, not the declared one\n%s\n%s", c.quote(named[0]),
		write("If you trust it in place of the declared one", "issuer = "+c.literal(named[0])),
		write("If it is another name of the declared one, as when that is one tenant of it", c.withAlias(named[0])))
}

func (c *client) describeIssuer(ctx context.Context, issuer string, isServer bool) (metadata, error) {
	if c.TokenEndpoint != "" {
		return metadata{name: issuer, authorizationURL: c.AuthorizationEndpoint, tokenURL: c.TokenEndpoint}, nil
	}
	document, err := c.firstDocument(ctx, metadataPlaces(issuer), "token_endpoint")
	switch {
	case err != nil:
		return metadata{}, err
	case document.body == nil && isServer:
		return c.defaultMetadata(), nil
	case document.body == nil:
		return metadata{}, lasting("the issuer %s publishes no metadata; check issuer\n%s", c.quote(issuer),
			c.override("If it has none, then with the endpoints from its documentation", issuer,
				c.endpoints("https://…", "https://…")...))
	}
	return metadata{
		name:                 document.text("issuer"),
		authorizationURL:     document.text("authorization_endpoint"),
		tokenURL:             document.text("token_endpoint"),
		registerURL:          document.text("registration_endpoint"),
		authMethods:          document.list("token_endpoint_auth_methods_supported"),
		pkceMethods:          document.list("code_challenge_methods_supported"),
		grantTypes:           document.list("grant_types_supported"),
		knownScopes:          document.list("scopes_supported"),
		namesItself:          document.isTrue("authorization_response_iss_parameter_supported"),
		readsClientDocuments: document.isTrue("client_id_metadata_document_supported"),
	}, nil
}

// defaultMetadata is that of "Fallbacks for Servers without Metadata Discovery" in 2025-03-26, which requires PKCE.
func (c *Config) defaultMetadata() metadata {
	origin := c.origin()
	return metadata{
		name:             origin,
		authorizationURL: origin + "/authorize",
		tokenURL:         origin + "/token",
		registerURL:      origin + "/register",
		pkceMethods:      []string{"S256"},
	}
}

// vet refuses an issuer that the specification says to refuse. It names at once all that a person can vouch for.
func (c *Config) vet(p *provider) error {
	if c.Interactive() && len(p.pkceMethods) > 0 && !slices.Contains(p.pkceMethods, "S256") {
		return lasting("the issuer does not offer PKCE with S256, without which a login is not safe")
	}
	if p.name == "" {
		return lasting("the metadata of the issuer %s does not say whose it is\n%s", c.quote(p.issuer),
			c.override("If you trust its endpoints", p.issuer, c.endpoints(p.authorizationURL, p.tokenURL)...))
	}
	var doubts, settings []string
	if !sameIssuer(p.name, p.issuer) && !c.isDeclared(p.name) {
		doubts = append(doubts, "calls itself "+c.quote(p.name)+" in its metadata")
		settings = append(settings, c.withAlias(p.name))
	}
	if c.Interactive() && len(p.pkceMethods) == 0 && !c.AssumePKCE {
		doubts = append(doubts, "does not say that it checks PKCE, without which a login is not safe")
		settings = append(settings, "assume_pkce = true")
	}
	if doubts == nil {
		return nil
	}
	return lasting("the issuer %s %s\n%s", c.quote(p.issuer), strings.Join(doubts, ", and "),
		c.override("If you know that only its description is at fault", p.issuer, settings...))
}

func (c *Config) origin() string {
	origin, _ := splitURL(c.URL)
	return origin
}

// isDeclared reports whether the oauth block gives its issuer that name.
func (c *Config) isDeclared(name string) bool {
	isSame := func(declared string) bool { return sameIssuer(name, declared) }
	return c.Issuer != "" && isSame(c.Issuer) || slices.ContainsFunc(c.IssuerAliases, isSame)
}

// sameIssuer overlooks a final slash, a default port and the case of the host, none of which leads elsewhere.
func sameIssuer(a, b string) bool {
	x, errX := url.Parse(a)
	y, errY := url.Parse(b)
	if errX != nil || errY != nil || x.Host == "" {
		return a == b
	}
	_, pathX := splitURL(x)
	_, pathY := splitURL(y)
	return wire.SameOrigin(x, y) && pathX == pathY && x.RawQuery == y.RawQuery
}

// metadataPlaces follows the order in the spec's "Authorization Server Metadata Discovery".
// The last place is not in it, but is the only one at some issuers.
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
	if path == "" {
		return []string{origin + oauth, origin + openID}
	}
	return []string{origin + oauth + path, origin + openID + path, origin + path + openID, origin + path + oauth}
}

// firstDocument returns the first answer from the places that has one of the members; some servers answer any path.
// If there is none, a failure of the server is an error: it does not show that there is no document.
func (c *client) firstDocument(ctx context.Context, places []string, members ...string) (answer, error) {
	var failure error
	for i, place := range places {
		if slices.Contains(places[:i], place) {
			continue
		}
		a, err := c.fetch(ctx, http.MethodGet, place, http.Header{}, nil)
		has := func(member string) bool { return a.body.Get(member) != nil }
		switch {
		case err != nil:
			failure = cmp.Or(failure, err)
		case a.passing():
			failure = cmp.Or(failure, fmt.Errorf("%s answered with HTTP %d", c.quote(place), a.status))
		case a.status == http.StatusOK && slices.ContainsFunc(members, has):
			return a, nil
		}
	}
	return answer{}, failure
}
