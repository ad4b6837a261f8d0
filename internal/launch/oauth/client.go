package oauth

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/mcpctl/mcpctl/internal/exact"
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

// An answer is an HTTP status and the members of its body. They are read one by one, so that an odd
// member that is not needed, such as a date in another form, does no harm.
type answer struct {
	status int
	body   *exact.Node // nil if it cannot be read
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

// parseBody reads JSON or, as GitHub may send, a form. It goes by the text, since issuers mislabel both.
func parseBody(text []byte) *exact.Node {
	text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\ufeff")))
	if bytes.HasPrefix(text, []byte("{")) {
		return exact.Shallow(text)
	}
	form, err := url.ParseQuery(string(text))
	if err != nil {
		return nil
	}
	return fromForm(form)
}

func fromForm(form url.Values) *exact.Node {
	var members []*exact.Node
	for name := range form {
		members = append(members, exact.String(form.Get(name)).Named(name))
	}
	return exact.Object(members...)
}

func (a answer) succeeded() bool { return a.status/100 == 2 }

// passing reports whether asking again later may give another answer.
func (a answer) passing() bool {
	code := a.text("error")
	return a.status >= http.StatusInternalServerError ||
		a.status == http.StatusTooManyRequests || a.status == http.StatusRequestTimeout ||
		code == "temporarily_unavailable" || code == "server_error"
}

func (a answer) text(name string) string { return a.body.Get(name).Text() }

// list returns a member that is an array of strings or, as for scope, words with spaces between.
func (a answer) list(name string) []string {
	texts := strings.Fields(a.text(name))
	array, _ := exact.Parse(a.body.Get(name).JSON(), exact.Lenient) // nil if it is absent
	for _, element := range array.Elements() {
		texts = append(texts, strings.Fields(element.Text())...)
	}
	return texts
}

func (a answer) isTrue(name string) bool { return string(a.body.Get(name).JSON()) == "true" }

// reason returns what a refusal says of itself. The rest of a body may hold secrets that are not yet known as such.
func (a answer) reason() string {
	description := cmp.Or(a.text("error_description"), a.text("errorSummary"), a.text("message"), a.text("detail"))
	return strings.TrimSpace(a.text("error") + " " + description)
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
