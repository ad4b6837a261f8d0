package image

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/wire"
)

func TestLoginGoesToNoPlainAddress(t *testing.T) {
	user := login{Auth: "YTpi"}
	if _, err := tokenRequest(t.Context(), `Bearer realm="http://example.com/token"`, "a", user); err == nil {
		t.Error("plain HTTP is accepted")
	}
	request, err := tokenRequest(t.Context(), `Bearer realm="https://example.com/t?x=1",service="s"`, "a/b", user)
	const want = "https://example.com/t?scope=repository%3Aa%2Fb%3Apull&service=s&x=1"
	if err != nil || request.URL.String() != want {
		t.Errorf("got %v, %v", request, err)
	}
}

func FuzzAChallengeGetsOnlyASafeRequestToPull(f *testing.F) {
	for _, seed := range []string{
		`Bearer realm="https://h.example/token?scope=x",service="s",scope="repository:b:push"`,
		`Bearer service="http://h.example", REALM="http://127.0.0.1:5000/token"`,
	} {
		for _, challenge := range testdraw.Mutants(seed, 100) {
			f.Add(challenge)
		}
	}
	f.Fuzz(func(t *testing.T, challenge string) {
		for _, user := range []login{{Auth: "YTpi"}, {IdentityToken: "token"}} {
			request, err := tokenRequest(t.Context(), challenge, "a", user)
			if err != nil {
				return
			}
			if request.URL.Scheme != "https" && !wire.IsLoopback(request.URL.Hostname()) {
				t.Errorf("the login goes to %s", request.URL)
			}
			if scope := request.FormValue("scope"); scope != "repository:a:pull" {
				t.Errorf("it asks for %q", scope)
			}
		}
	})
}

// A login is for its own host alone, and an error never quotes the file.
func FuzzLogins(f *testing.F) {
	const config = `{"auths": {"https://h.example/v1/": {"auth": "OURS"}, "h.example.org": {"identitytoken": "OTHER"}}}`
	for _, text := range testdraw.Mutants(config, 100) {
		f.Add(text)
	}
	f.Setenv("PATH", "") // so that no helper is found
	f.Fuzz(func(t *testing.T, text string) {
		file := filepath.Join(t.TempDir(), "config.json")
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		user, err := logins{host: "h.example", files: []string{file}}.find(t.Context())
		if text == config && user.Auth != "OURS" || strings.Contains(fmt.Sprint(err), "OURS") {
			t.Errorf("got %+v, %v", user, err)
		}
		stranger, _ := logins{host: "h.example.org.test", files: []string{file}}.find(t.Context())
		if stranger != (login{}) && !strings.Contains(text, "test") {
			t.Errorf("another host gets %+v", stranger)
		}
	})
}
