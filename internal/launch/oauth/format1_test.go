package oauth_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"testing"

	"github.com/mcpctl/mcpctl/internal/file/userdir"
	"github.com/mcpctl/mcpctl/internal/launch/oauth"
	"github.com/mcpctl/mcpctl/internal/secret"
)

// inProcess answers requests for any address without a connection.
type inProcess struct{ http.Handler }

func (p inProcess) RoundTrip(r *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	p.ServeHTTP(recorder, r)
	return recorder.Result(), nil
}

// testdata/format1 was written by the release of format 1, and is never edited.
func TestALoginOfFormat1IsRenewed(t *testing.T) {
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "AppData"} {
		t.Setenv(name, t.TempDir())
	}
	logins, _ := userdir.Logins()
	if err := os.CopyFS(logins, os.DirFS("testdata/format1")); err != nil {
		t.Fatal(err)
	}
	server := http.NewServeMux()
	server.HandleFunc("POST 127.0.0.1/token", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("refresh_token") == "refresh-SCEPVASXCZIHZD4LGDBFAPYTFC" && r.FormValue("client_id") == "registered" {
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, `{"access_token": "renewed", "token_type": "Bearer"}`)
		}
	})
	server.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer renewed" {
			w.WriteHeader(http.StatusUnauthorized)
		}
	})

	endpoint, _ := url.Parse("http://127.0.0.1:47113/mcp")
	config := &oauth.Config{Server: "wiki", URL: endpoint, Secrets: new(secret.Redactor)}
	client := &http.Client{Transport: config.RoundTripper(inProcess{server})}
	response, err := client.Get(endpoint.String())
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		t.Error(response.Status)
	}
}
