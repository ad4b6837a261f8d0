package image

import "testing"

func TestLocate(t *testing.T) {
	for written, want := range map[string]string{
		"redis":                       "docker.io library/redis latest",
		"redis:7":                     "docker.io library/redis 7",
		"mcp/fetch":                   "docker.io mcp/fetch latest",
		"index.docker.io/redis":       "docker.io library/redis latest",
		"example.com/a/b/c:v1.2":      "example.com a/b/c v1.2",
		"localhost/a":                 "localhost a latest",
		"localhost:5000/a:1":          "localhost:5000 a 1",
		"[::1]:5000/a":                "[::1]:5000 a latest",
		"Upper":                       "",
		"example.com/a/../b":          "",
		"example.com/a?b":             "",
		"user@example.com/a":          "",
		"docker-archive:/tmp/a.tar":   "",
		"example.com/a@sha256:0123ab": "",
	} {
		got := ""
		if r, ok := parseReference(written); ok {
			host, repository := r.locate()
			got = host + " " + repository + " " + r.tag
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", written, got, want)
		}
	}
}

func TestLoginGoesToNoPlainAddress(t *testing.T) {
	user := login{Auth: "YTpi"}
	if _, err := tokenRequest(t.Context(), `Bearer realm="http://example.com/token"`, "a", user); err == nil {
		t.Error("plain HTTP is accepted")
	}
	request, err := tokenRequest(t.Context(), `Bearer realm="https://example.com/t?x=1",service="s"`, "a/b", user)
	if want := "https://example.com/t?scope=repository%3Aa%2Fb%3Apull&service=s&x=1"; err != nil || request.URL.String() != want {
		t.Errorf("got %v, %v", request, err)
	}
}
