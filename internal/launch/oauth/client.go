package oauth

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/mcpctl/mcpctl/internal/wire"
)

// A client makes the requests that lead to a token.
type client struct {
	*Config
	base http.RoundTripper
}

// RoundTrip adds the declared headers where they belong: a proxy in front of the server may want them on any path.
func (c *client) RoundTrip(request *http.Request) (*http.Response, error) {
	if wire.SameOrigin(request.URL, c.URL) {
		request = request.Clone(request.Context())
		for name, values := range c.Headers {
			if request.Header[name] == nil {
				request.Header[name] = values
			}
		}
	}
	return c.base.RoundTrip(request)
}

// do follows no redirect to another origin, where a secret would go too.
func (c *client) do(request *http.Request) (*http.Response, error) {
	redirect := func(next *http.Request, via []*http.Request) error {
		if len(via) > 3 || !wire.SameOrigin(next.URL, via[0].URL) {
			return http.ErrUseLastResponse
		}
		return nil
	}
	return (&http.Client{Transport: c, Timeout: 30 * time.Second, CheckRedirect: redirect}).Do(request)
}

// fetch asks for JSON. body may be nil.
func (c *client) fetch(ctx context.Context, method, place string, header http.Header, body []byte) (answer, error) {
	if err := c.checkSecure(place); err != nil {
		return answer{}, err
	}
	request, err := http.NewRequestWithContext(ctx, method, place, bytes.NewReader(body))
	if err != nil {
		return answer{}, err
	}
	request.Header = header
	request.Header.Set("Accept", "application/json")
	response, err := c.do(request)
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(io.LimitReader(response.Body, 1<<20))
	return answer{response.StatusCode, parseBody(text)}, err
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
