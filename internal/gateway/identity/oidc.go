package identity

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"

	"github.com/mcpctl/mcpctl/internal/wire"
)

const (
	// keyLifetime is how long a key may still be accepted after the issuer has withdrawn it.
	keyLifetime = 10 * time.Minute
	// fetchInterval spaces requests to the issuer, of which each token with an unknown key causes one.
	fetchInterval = time.Second
	fetchTimeout  = 10 * time.Second
)

// OIDC says whose tokens to accept.
type OIDC struct {
	Issuer, Audience string
	GroupsClaim      string
}

// An Issuer is a [Source] for the signed tokens of an OpenID Connect provider. A caller's name is the subject.
type Issuer struct {
	opts     OIDC
	provider *oidc.Provider
	client   *http.Client

	mu       sync.Mutex
	verifier *oidc.IDTokenVerifier
	renewAt  time.Time
}

// Discover reads the issuer's metadata. Its keys are fetched with the first token.
func Discover(ctx context.Context, opts OIDC, transport http.RoundTripper) (*Issuer, error) {
	client := &http.Client{Transport: &paced{next: transport}, Timeout: fetchTimeout}
	provider, err := oidc.NewProvider(oidc.ClientContext(ctx, client), opts.Issuer)
	if err != nil {
		return nil, fmt.Errorf("cannot use the issuer %s: %.500s", opts.Issuer, err.Error())
	}
	return &Issuer{opts: opts, provider: provider, client: client}, nil
}

// Identify checks a token's signature, issuer, audience and time.
func (i *Issuer) Identify(ctx context.Context, token string) (Identity, error) {
	verified, err := i.current(ctx).Verify(ctx, token)
	if err != nil {
		return Identity{}, err
	}
	if verified.Subject == "" || IsCommon(verified.Subject) {
		return Identity{}, errors.New("the token has no subject that could be a caller's name")
	}
	var claims map[string]json.RawMessage
	if err := verified.Claims(&claims); err != nil {
		return Identity{}, err
	}
	groups, err := oneOrMany(claims[i.opts.GroupsClaim])
	if err != nil {
		return Identity{}, fmt.Errorf("the claim %q is neither a string nor a list of strings", i.opts.GroupsClaim)
	}
	return Identity{Name: verified.Subject, Groups: groups}, nil
}

// current starts afresh now and then. A verifier fetches the keys again only when it meets a new one.
func (i *Issuer) current(ctx context.Context) *oidc.IDTokenVerifier {
	i.mu.Lock()
	defer i.mu.Unlock()
	if time.Now().After(i.renewAt) {
		ctx = oidc.ClientContext(context.WithoutCancel(ctx), i.client)
		i.verifier = i.provider.VerifierContext(ctx, &oidc.Config{
			ClientID: i.opts.Audience,
			// The default is what the provider says of its ID tokens. Any algorithm with a public key will do.
			SupportedSigningAlgs: []string{
				oidc.RS256, oidc.RS384, oidc.RS512, oidc.PS256, oidc.PS384, oidc.PS512,
				oidc.ES256, oidc.ES384, oidc.ES512, oidc.EdDSA,
			},
		})
		i.renewAt = time.Now().Add(keyLifetime)
	}
	return i.verifier
}

func oneOrMany(claim json.RawMessage) (values []string, err error) {
	switch {
	case claim == nil:
		return nil, nil
	case claim[0] == '"':
		values = make([]string, 1)
		err = json.Unmarshal(claim, &values[0])
	default:
		err = json.Unmarshal(claim, &values)
	}
	return values, err
}

// paced keeps requests to the issuer apart, and off plain HTTP, where anyone on the way could supply the keys.
type paced struct {
	next http.RoundTripper

	mu   sync.Mutex
	last time.Time
}

func (p *paced) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Scheme != "https" && !wire.IsLoopback(r.URL.Hostname()) {
		return nil, errors.New("an issuer and its keys must use https, unless they are on loopback")
	}
	p.mu.Lock()
	if r.Response == nil { // a redirect is part of the same fetch
		time.Sleep(fetchInterval - time.Since(p.last))
	}
	p.last = time.Now()
	p.mu.Unlock()
	return p.next.RoundTrip(r)
}
