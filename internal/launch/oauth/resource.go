package oauth

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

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

// and adds what a later challenge says. One that refuses a token often says less than one that asks for it.
func (ch challenge) and(later challenge) challenge {
	return challenge{metadataURL: cmp.Or(later.metadataURL, ch.metadataURL), scopes: union(ch.scopes, later.scopes)}
}

// provoke asks for the tools without a token, to hear how the server wants to be authorised.
func (c *client) provoke(ctx context.Context) (challenge, error) {
	body := strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL.String(), body)
	if err != nil {
		return challenge{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	response, err := c.do(request)
	if err != nil {
		return challenge{}, err
	}
	defer response.Body.Close()
	// Without the challenge, the token would be for other scopes. A 500 is how some servers always answer here.
	if code := response.StatusCode; code == http.StatusTooManyRequests || code > http.StatusNotImplemented {
		return challenge{}, fmt.Errorf("the server answered with HTTP %d", code)
	}
	return challengeOf(response), nil
}

// A resource is what a server's metadata (RFC 9728) says.
type resource struct {
	name    string
	issuers []string
	scopes  []string
}

// describeResource reads the server's metadata. Where it publishes none, its URL is its name.
func (c *client) describeResource(ctx context.Context, ch challenge) (resource, error) {
	const wellKnown = "/.well-known/oauth-protected-resource"
	origin, path := splitURL(c.URL)
	places := []string{origin + wellKnown + path, origin + wellKnown}
	// A server behind a proxy often names a place with the scheme or the path that it has inside.
	named, err := c.URL.Parse(ch.metadataURL)
	if ch.metadataURL != "" && err == nil && c.checkSecure(named.String()) == nil {
		places = append([]string{named.String()}, places...)
	}
	metadata, err := c.firstDocument(ctx, places, "resource", "authorization_servers")
	if err != nil {
		return resource{}, err
	}
	r := resource{
		name:    cmp.Or(metadata.text("resource"), origin+path),
		issuers: metadata.list("authorization_servers"),
		scopes:  metadata.list("scopes_supported"),
	}
	if c.Secrets.Text(r.name) != r.name {
		r.name = origin // a credential in the path is for the server, and not for its issuer
	}
	return r, nil
}

// nameResource returns what to call the server at its issuer, or "" if it is not to be named.
// A server that could pick that name freely could have a token made for another.
func (c *Config) nameResource(r resource, issuer string) (string, error) {
	switch {
	case !c.SendsResource():
		return "", nil
	case c.Resource != "":
		return c.Resource, nil
	case c.isOurs(r.name):
		return r.name, nil
	}
	return "", lasting("the server's metadata is for another resource, %s\n%s", c.quote(r.name),
		c.override("If you know that to be this server's own name", issuer, "resource = "+c.literal(r.name)))
}

// isOurs reports whether a resource identifier is the server's URL or a parent of it.
func (c *Config) isOurs(resource string) bool {
	u, err := url.Parse(resource)
	if err != nil || !wire.SameOrigin(u, c.URL) {
		return false
	}
	return strings.HasPrefix(c.URL.Path+"/", strings.TrimSuffix(u.Path, "/")+"/")
}

// splitURL returns the two parts between which a well-known name goes.
func splitURL(u *url.URL) (origin, path string) {
	return u.Scheme + "://" + u.Host, strings.TrimSuffix(u.EscapedPath(), "/")
}
