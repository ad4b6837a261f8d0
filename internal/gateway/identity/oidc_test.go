package identity_test

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/google/go-cmp/cmp"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/dev/testserver"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/gateway/identity"
)

// inMemory reaches a provider with no network, so that a test can run on a fake clock.
type inMemory struct{ *testserver.Provider }

func (p inMemory) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	p.ServeHTTP(w, r)
	return w.Result(), nil
}

const issuerURL = "http://localhost"

func discover(t *testing.T, p *testserver.Provider) *identity.Issuer {
	t.Helper()
	opts := identity.OIDC{Issuer: issuerURL, Audience: "gateway", GroupsClaim: "groups"}
	issuer, err := identity.Discover(t.Context(), opts, inMemory{p})
	if err != nil {
		t.Fatal(err)
	}
	return issuer
}

// claims returns valid ones with some changed. A nil value takes one out.
func claims(changes jwt.MapClaims) jwt.MapClaims {
	all := jwt.MapClaims{"iss": issuerURL, "aud": "gateway", "sub": "alice", "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(all, changes)
	maps.DeleteFunc(all, func(_ string, value any) bool { return value == nil })
	return all
}

func TestOnlyTheIssuersOwnTokensPass(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := testserver.NewProvider()
		issuer := discover(t, p)
		for _, test := range []struct {
			changes jwt.MapClaims
			groups  []string
		}{
			{nil, nil},
			{jwt.MapClaims{"aud": []string{"other", "gateway"}, "groups": []string{"a", "b"}}, []string{"a", "b"}},
			{jwt.MapClaims{"groups": "a b", "Groups": []string{"c"}}, []string{"a b"}},
		} {
			got, err := issuer.Identify(t.Context(), p.Sign(claims(test.changes)))
			if diff := cmp.Diff(identity.Identity{Name: "alice", Groups: test.groups}, got); err != nil || diff != "" {
				t.Errorf("%v: %v\n%s", test.changes, err, diff)
			}
		}

		unsigned, _ := jwt.NewWithClaims(jwt.SigningMethodNone, claims(nil)).SignedString(jwt.UnsafeAllowNoneSignatureType)
		symmetric, _ := jwt.NewWithClaims(jwt.SigningMethodHS256, claims(nil)).SignedString([]byte("guess"))
		good, other := strings.Split(p.Sign(claims(nil)), "."), strings.Split(p.Sign(claims(jwt.MapClaims{"sub": "bob"})), ".")
		for name, test := range map[string]struct{ token, reason string }{
			"expired":           {p.Sign(claims(jwt.MapClaims{"exp": time.Now().Unix() - 1})), "expired"},
			"without an end":    {p.Sign(claims(jwt.MapClaims{"exp": nil})), "expired"},
			"not yet valid":     {p.Sign(claims(jwt.MapClaims{"nbf": time.Now().Add(time.Hour).Unix()})), "nbf"},
			"another audience":  {p.Sign(claims(jwt.MapClaims{"aud": "gateway2"})), "audience"},
			"no audience":       {p.Sign(claims(jwt.MapClaims{"aud": nil})), "audience"},
			"another issuer":    {p.Sign(claims(jwt.MapClaims{"iss": issuerURL + "/other"})), "different provider"},
			"no subject":        {p.Sign(claims(jwt.MapClaims{"sub": nil})), "subject"},
			"a common name":     {p.Sign(claims(jwt.MapClaims{"sub": identity.Shared})), "subject"},
			"odd groups":        {p.Sign(claims(jwt.MapClaims{"groups": 7})), "claim"},
			"unsigned":          {unsigned, "algorithm"},
			"symmetric":         {symmetric, "algorithm"},
			"another's key":     {testserver.NewProvider().Sign(claims(nil)), "signature"},
			"changed afterward": {good[0] + "." + other[1] + "." + good[2], "signature"},
			"opaque":            {"made-up-opaque-token", "malformed"},
		} {
			_, err := issuer.Identify(t.Context(), test.token)
			if err == nil || !strings.Contains(err.Error(), test.reason) || strings.Contains(err.Error(), test.token) {
				t.Errorf("%s: got %v, want a refusal for %q", name, err, test.reason)
			}
		}
	})
}

func TestKeysRotate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := testserver.NewProvider()
		issuer := discover(t, p)
		passes := func(token string, want bool) {
			t.Helper()
			if _, err := issuer.Identify(t.Context(), token); (err == nil) != want {
				t.Errorf("got %v, want to pass: %t", err, want)
			}
			synctest.Wait()
		}
		first := p.Sign(claims(nil))
		passes(first, true)
		passes(first, true)
		if n := p.Fetches.Load(); n != 1 {
			t.Errorf("the keys were fetched %d times", n)
		}

		p.Rotate()
		second := p.Sign(claims(nil))
		passes(second, true)
		passes(first, false)

		// A withdrawn key stops working even if no token with its successor comes.
		p.Rotate()
		time.Sleep(11 * time.Minute)
		passes(second, false)

		start := time.Now()
		for range 5 {
			passes(first, false)
		}
		if took := time.Since(start); took < 4*time.Second {
			t.Errorf("five unknown keys had the issuer asked five times in %s", took)
		}
	})
}

func TestAnIssuerNeedsTLS(t *testing.T) {
	opts := identity.OIDC{Issuer: "http://issuer.example", Audience: "gateway"}
	_, err := identity.Discover(t.Context(), opts, inMemory{testserver.NewProvider()})
	if err == nil || !strings.Contains(err.Error(), "must use https") {
		t.Errorf("got %v", err)
	}
}

// A claim of any shape gives the strings that it has, or is refused.
func FuzzTheGroupsClaim(f *testing.F) {
	for _, claim := range append(testdraw.Mutants(`["a", "b c", "\u00e9"]`, 60), `"a,b"`, ` "a"`, `null`, `{"a": "b"}`) {
		f.Add(claim)
	}
	f.Fuzz(func(t *testing.T, text string) {
		claim, err := exact.Parse([]byte(text))
		if err != nil {
			return
		}
		var want []string
		for _, value := range append(claim.Elements(), claim) {
			if value.Kind() == '"' {
				want = append(want, value.Text())
			}
		}
		p := testserver.NewProvider()
		synctest.Test(t, func(t *testing.T) {
			token := p.Sign(claims(jwt.MapClaims{"groups": json.RawMessage(text)}))
			if id, err := discover(t, p).Identify(t.Context(), token); err == nil && !slices.Equal(id.Groups, want) {
				t.Errorf("%s gives %q", text, id.Groups)
			}
		})
	})
}
