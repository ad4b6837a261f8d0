package testserver

import (
	"crypto/ed25519"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/http"
	"sync/atomic"

	"github.com/golang-jwt/jwt/v5"
)

// A Provider is an OpenID Connect provider with one key at a time. It signs whatever it is asked to.
type Provider struct {
	key atomic.Pointer[signingKey]
	// Fetches counts the requests for its keys.
	Fetches atomic.Int32
}

type signingKey struct {
	id      string
	public  ed25519.PublicKey
	private ed25519.PrivateKey
}

// NewProvider returns a provider whose issuer is wherever it is served.
func NewProvider() *Provider {
	p := new(Provider)
	p.Rotate()
	return p
}

// Rotate withdraws the key, and publishes a new one.
func (p *Provider) Rotate() {
	public, private, _ := ed25519.GenerateKey(nil)
	p.key.Store(&signingKey{rand.Text(), public, private})
}

// Sign returns a token with these claims.
func (p *Provider) Sign(claims jwt.MapClaims) string {
	key := p.key.Load()
	token := jwt.NewWithClaims(jwt.SigningMethodEdDSA, claims)
	token.Header["kid"] = key.id
	signed, _ := token.SignedString(key.private)
	return signed
}

func (p *Provider) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	switch r.URL.Path {
	case "/.well-known/openid-configuration":
		const form = `{"issuer":"%s","jwks_uri":"%[1]s/keys",` +
			`"id_token_signing_alg_values_supported":["EdDSA","HS256","none"]}`
		fmt.Fprintf(w, form, "http://"+r.Host)
	case "/keys":
		p.Fetches.Add(1)
		key := p.key.Load()
		x := base64.RawURLEncoding.EncodeToString(key.public)
		fmt.Fprintf(w, `{"keys":[{"kty":"OKP","crv":"Ed25519","kid":%q,"x":%q}]}`, key.id, x)
	default:
		http.NotFound(w, r)
	}
}
