package npm

import (
	"encoding/pem"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/environ"
)

func settingsOf(npmrc string) *settings {
	return &settings{values: parseNpmrc(npmrc, environ.Env{"T=token", "HOST=h"}.Lookup)}
}

func TestNpmrc(t *testing.T) {
	got := settingsOf(strings.Join([]string{
		"; a comment", "# another", "", "  a = one ; why\r", `b="two # still"`, `c='three'`, `d=fo\#ur`, "e", "f=null",
		"//${HOST}/:_authToken=${T}", "unset=${U}", "optional=${U?}", `escaped=\${T}`, "g[]=x", "g[]=y", "h=a=b",
		"[section]", "a=other",
	}, "\n")).values
	want := map[string]string{
		"a": "one", "b": "two # still", "c": "three", "d": "fo#ur", "e": "true", "f": "",
		"//h/:_authToken": "token", "unset": "${U}", "optional": "", "escaped": "${T}", "g": "x\ny", "h": "a=b",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// Each variable that a file refers to is passed on to npm, so no other may be looked up.
func FuzzNpmrc(f *testing.F) {
	const npmrc = "; why\n//${HOST}/:_authToken=${T}\na = 'b' # ${U}\nc[]=\"${V?}\"\n[section]\ne=${X}"
	for _, text := range testdraw.Mutants(npmrc, 300) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		parseNpmrc(text, func(name string) (string, bool) {
			// An escape may spell a name in another way.
			if !strings.Contains(text, "${"+name) && !strings.Contains(text, `\`) {
				t.Errorf("%q is looked up", name)
			}
			return "${INNER}", true
		})
	})
}

func TestLogins(t *testing.T) {
	s := settingsOf("//h/:_authToken=top\n//h/team/:_auth=YTpi\n//h:8443/:username=a\n//h:8443/:_password=Yg==")
	for address, want := range map[string]string{
		"https://h/x":            "Bearer top",
		"https://H:443/x":        "Bearer top",
		"https://h/team/x/-/x":   "Basic YTpi",
		"https://h/teams/x":      "Bearer top",
		"https://h:8443/x":       "Basic YTpi",
		"https://h:9/x":          "",
		"https://h.example/x":    "",
		"https://example/h/team": "",
	} {
		parsed, _ := url.Parse(address)
		if got := s.authorization(s.loginFor(parsed)); got != want {
			t.Errorf("%s: got %q, want %q", address, got, want)
		}
	}
}

// A private registry often has an authority of its own, and sends downloads on to a store that must not get its token.
func TestPrivateRegistry(t *testing.T) {
	store := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, "the store got ["+r.Header.Get("Authorization")+"]")
	}))
	defer store.Close()
	failed := false
	private := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != "Bearer token":
			w.WriteHeader(http.StatusUnauthorized)
		case !failed:
			failed = true
			w.WriteHeader(http.StatusBadGateway)
		default:
			http.Redirect(w, r, store.URL, http.StatusFound)
		}
	}))
	private.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	private.StartTLS()
	defer private.Close()
	host := private.Listener.Addr().String()
	s := settingsOf("@team:registry=" + private.URL + "/npm\n//" + host + "/npm/:_authToken=${T}")

	var got []byte
	read := func(body io.Reader) (err error) {
		got, err = io.ReadAll(body)
		return err
	}
	err := newRegistry(s).getOnce(t.Context(), "@team/a", private.URL+"/elsewhere", "*/*", read)
	if err == nil || !strings.Contains(err.Error(), "certificate") || strings.Contains(err.Error(), host) {
		t.Errorf("with an unknown authority: %v", err)
	}
	s.values["ca"] = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: private.Certificate().Raw}))
	err = newRegistry(s).get(t.Context(), "@team/a", private.URL+"/elsewhere", "*/*", read)
	if err != nil || string(got) != "the store got []" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestProxy(t *testing.T) {
	s := settingsOf("https-proxy=http://set:1\nnoproxy=inside.example")
	s.env = environ.Env{"HTTPS_PROXY=http://inherited:1"}
	for host, want := range map[string]*url.URL{
		"outside.example": {Scheme: "http", Host: "set:1"}, "a.inside.example": nil,
	} {
		if got, _ := s.proxies().ProxyFunc()(&url.URL{Scheme: "https", Host: host}); !cmp.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", host, got, want)
		}
	}
}
