package oauth

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/mcpctl/mcpctl/internal/secret"
	"github.com/mcpctl/mcpctl/state"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func inPEM(kind string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
}

func pkcs8(key crypto.Signer) string {
	return inPEM("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(key)))
}

// authorize makes one request with a private key, to a server that is its own issuer.
// It returns the form that the token endpoint got, if any.
func authorize(t *testing.T, privateKey string) (*Config, url.Values, error) {
	t.Helper()
	forms := make(chan url.Values, 1)
	mux := http.NewServeMux()
	mux.HandleFunc("/.well-known/oauth-authorization-server", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"issuer":"http://%s","token_endpoint":"http://%[1]s/token"}`, r.Host)
	})
	mux.HandleFunc("POST /token", func(w http.ResponseWriter, r *http.Request) {
		_ = r.ParseForm() // a form that is cut short fails the test
		forms <- r.PostForm
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"access_token":"granted-0123","token_type":"Bearer"}`)
	})
	mux.HandleFunc("/mcp", func(_ http.ResponseWriter, r *http.Request) {
		if got := r.Header.Get("Authorization"); got != "" && got != "Bearer granted-0123" {
			t.Errorf("the server got Authorization %q", got)
		}
	})
	server := httptest.NewServer(mux)
	defer server.Close()

	c := &Config{
		OAuth:   state.OAuth{Issuer: server.URL, ClientID: "robot", PrivateKey: "${env:KEY}"},
		Key:     privateKey,
		URL:     must(url.Parse(server.URL + "/mcp")),
		Secrets: new(secret.Redactor),
	}
	client := &http.Client{Transport: c.RoundTripper(server.Client().Transport)}
	response, err := client.Get(c.URL.String())
	if err == nil {
		_ = response.Body.Close()
	}
	close(forms)
	return c, <-forms, err
}

func TestPrivateKeySigns(t *testing.T) {
	rsaKey := must(rsa.GenerateKey(rand.Reader, 2048))
	p256 := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	p384 := must(ecdsa.GenerateKey(elliptic.P384(), rand.Reader))
	p521 := must(ecdsa.GenerateKey(elliptic.P521(), rand.Reader))
	edKey := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	tests := []struct {
		name, algorithm string
		key             crypto.Signer
		pem             string
	}{
		{"RSA", "RS256", rsaKey, pkcs8(rsaKey)},
		{"RSA in PKCS 1", "RS256", rsaKey, inPEM("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(rsaKey))},
		{"P-256", "ES256", p256, pkcs8(p256)},
		{"P-256 in SEC 1", "ES256", p256, inPEM("EC PRIVATE KEY", must(x509.MarshalECPrivateKey(p256)))},
		{"P-256 after its parameters", "ES256", p256, inPEM("EC PARAMETERS", []byte{6, 0}) + pkcs8(p256)},
		{"P-256 on one line", "ES256", p256, strings.ReplaceAll(pkcs8(p256), "\n", `\n`)},
		{"P-256 with a BOM and CRLF", "ES256", p256, "\ufeff" + strings.ReplaceAll(pkcs8(p256), "\n", "\r\n")},
		{"P-384", "ES384", p384, pkcs8(p384)},
		{"P-521", "ES512", p521, pkcs8(p521)},
		{"Ed25519", "EdDSA", edKey, pkcs8(edKey)},
	}
	ids := make(map[string]bool)
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			c, form, err := authorize(t, test.pem)
			if err != nil {
				t.Fatal(err)
			}
			const bearer = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"
			if form.Get("client_assertion_type") != bearer || form.Has("client_secret") {
				t.Errorf("the issuer got %v", form)
			}

			assertion := form.Get("client_assertion")
			var claims jwt.RegisteredClaims
			_, err = jwt.ParseWithClaims(assertion, &claims,
				func(*jwt.Token) (any, error) { return test.key.Public(), nil },
				jwt.WithValidMethods([]string{test.algorithm}), jwt.WithExpirationRequired(),
				jwt.WithIssuer("robot"), jwt.WithSubject("robot"), jwt.WithAudience(c.Issuer))
			if err != nil {
				t.Fatal(err)
			}
			if lifetime := claims.ExpiresAt.Sub(claims.IssuedAt.Time); lifetime != 5*time.Minute {
				t.Errorf("it lasts %s, want 5m", lifetime)
			}
			if claims.ID == "" || ids[claims.ID] {
				t.Errorf("its id, %q, is not a new one", claims.ID)
			}
			ids[claims.ID] = true
			if got := c.Secrets.Text(assertion); got != "${oauth:assertion}" {
				t.Errorf("it would be printed as %q", got)
			}
		})
	}
}

func TestBadPrivateKey(t *testing.T) {
	p256 := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	for name, key := range map[string]string{
		"not PEM":           "a-password-0123",
		"damaged":           inPEM("PRIVATE KEY", []byte("not a key")),
		"public":            inPEM("PUBLIC KEY", must(x509.MarshalPKIXPublicKey(p256.Public()))),
		"unsupported curve": pkcs8(must(ecdsa.GenerateKey(elliptic.P224(), rand.Reader))),
	} {
		t.Run(name, func(t *testing.T) {
			_, form, err := authorize(t, key)
			if form != nil {
				t.Errorf("the issuer got %v", form)
			}
			refusal, ok := errors.AsType[*Error](err)
			if !ok || !refusal.Lasting || !strings.Contains(refusal.Error(), "private_key must be") {
				t.Errorf("got %v, want a lasting error about private_key", err)
			}
		})
	}
}
