package npm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/mcpctl/mcpctl/internal/launch/source/machine"
	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/internal/version"
)

// parallelFetches is how many requests one lookup or install has under way.
const parallelFetches = 24

// A registry fetches from wherever the user's settings say that a package is. Its errors name no address.
type registry struct {
	settings *settings

	mu         sync.Mutex
	transports map[string]*http.Transport // by login, which may have a certificate of its own
}

func newRegistry(s *settings) *registry {
	return &registry{settings: s, transports: make(map[string]*http.Transport)}
}

func (r *registry) close() {
	for _, transport := range r.transports {
		transport.CloseIdleConnections()
	}
}

// base returns the address of a package's registry, with a slash at its end.
func (r *registry) base(name string) string {
	scope, _, _ := strings.Cut(name, "/")
	address := r.settings.values["registry"]
	if strings.HasPrefix(scope, "@") {
		address = cmp.Or(r.settings.values[scope+":registry"], address)
	}
	return strings.TrimSuffix(address, "/") + "/"
}

// A statusError is an answer other than 200.
type statusError int

func (e statusError) Error() string {
	message := fmt.Sprintf("the registry answered %d %s", int(e), http.StatusText(int(e)))
	if e == http.StatusUnauthorized || e == http.StatusForbidden {
		message += "; check the login in your .npmrc, and the variables that it refers to"
	}
	return message
}

// mayPass reports whether another try could go better.
func mayPass(err error) bool {
	status, answered := errors.AsType[statusError](err)
	return err != nil && (!answered || status == http.StatusTooManyRequests || status >= 500)
}

// get hands read the body at an address, for the package name. It may do so more than once.
func (r *registry) get(ctx context.Context, name, address, accept string, read func(io.Reader) error) error {
	err := r.getOnce(ctx, name, address, accept, read)
	for _, pause := range []time.Duration{200 * time.Millisecond, time.Second} {
		if !mayPass(err) {
			break
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pause):
		}
		err = r.getOnce(ctx, name, address, accept, read)
	}
	return err
}

func (r *registry) getOnce(ctx context.Context, name, address, accept string, read func(io.Reader) error) error {
	request, requestErr := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	base, baseErr := url.Parse(r.base(name))
	if requestErr != nil || baseErr != nil {
		return errors.New("the address of its registry is not valid")
	}
	request.Header.Set("Accept", accept)
	request.Header.Set("User-Agent", "mcpctl/"+version.String())
	client := &http.Client{Transport: loggedIn{r, base}}
	response, err := client.Do(request)
	if err != nil {
		return anonymous(err, base, request.URL)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return statusError(response.StatusCode)
	}
	if err := read(response.Body); err != nil {
		return anonymous(err, base, request.URL)
	}
	return nil
}

// anonymous words the failure of a request without its address, or that of its registry.
func anonymous(err error, base, address *url.URL) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = fmt.Errorf("the registry cannot be reached: %w", failed.Err)
	}
	return errors.New(hidden.Escape(machine.Anonymous(err.Error(), base.Hostname(), address.Hostname())))
}

// loggedIn gives each request the login of its own address, so that none follows a redirect to another host.
type loggedIn struct {
	*registry
	base *url.URL
}

func (l loggedIn) RoundTrip(request *http.Request) (*http.Response, error) {
	if l.base.Scheme == "https" && request.URL.Scheme == "http" && request.URL.Host == l.base.Host {
		request = request.Clone(request.Context())
		request.URL.Scheme = "https" // a registry behind a proxy may not know its own scheme
	}
	login := l.settings.loginFor(request.URL)
	if login == "" && request.URL.Host == l.base.Host {
		login = l.settings.loginFor(l.base)
	}
	if header := l.settings.authorization(login); header != "" {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", header)
	}
	transport, err := l.transport(login)
	if err != nil {
		return nil, err
	}
	return transport.RoundTrip(request)
}

func (r *registry) transport(login string) (*http.Transport, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if transport := r.transports[login]; transport != nil {
		return transport, nil
	}
	transport, err := r.settings.transport(login)
	if err == nil {
		r.transports[login] = transport
	}
	return transport, err
}

// each calls fetch for all items side by side, and stops at the first error.
func each[T any](ctx context.Context, items []T, fetch func(ctx context.Context, i int, item T) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	err := rescue.Each(items, parallelFetches, func(i int, item T) error {
		if ctx.Err() != nil {
			return nil
		}
		if err := fetch(ctx, i, item); err != nil {
			stop(err)
		}
		return nil
	})
	return cmp.Or(err, context.Cause(ctx))
}
