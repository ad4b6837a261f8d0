package main

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

const imageIndex = "application/vnd.oci.image.index.v1+json"

// push REPOSITORY:TAG VARIABLE moves a tag to a new index, and puts its digest in VARIABLE.
func (r *registry) push(ts *testscript.TestScript, args []string) {
	repository, tag, _ := strings.Cut(args[0], ":")
	index := fmt.Appendf(nil, `{"schemaVersion": 2, "mediaType": %q, "manifests": [], "annotations": {"n": "%d"}}`,
		imageIndex, len(r.files))
	digest := fmt.Sprintf("sha256:%x", sha256.Sum256(index))
	for _, reference := range []string{tag, digest} {
		r.files["/v2/"+repository+"/manifests/"+reference] = served{imageIndex, index}
	}
	ts.Setenv(args[1], digest)
}

// challenges does what is particular to a registry of images, and reports whether that was the whole answer.
// Like the public ones, it wants a token even from those who need no login.
func (r *registry) challenges(w http.ResponseWriter, request *http.Request) bool {
	const pass = "a-pass-for-one-repository"
	repository, _, _ := strings.Cut(strings.TrimPrefix(request.URL.Path, "/v2/"), "/manifests/")
	_, password, _ := request.BasicAuth()
	file, found := r.files[request.URL.Path]
	switch {
	case request.URL.Path == "/token" && password == r.token:
		fmt.Fprintf(w, `{"token": "%s:%s"}`, pass, request.FormValue("scope"))
	case !strings.HasPrefix(request.URL.Path, "/v2/"):
		return false
	case request.Header.Get("Authorization") != fmt.Sprintf("Bearer %s:repository:%s:pull", pass, repository):
		w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer realm="%s/token",service="test"`, r.origin))
		w.WriteHeader(http.StatusUnauthorized)
	case !found || !strings.Contains(request.Header.Get("Accept"), imageIndex):
		http.NotFound(w, request)
	default:
		if !r.odd {
			w.Header().Set("Docker-Content-Digest", fmt.Sprintf("sha256:%x", sha256.Sum256(file.content)))
		}
		_, _ = w.Write(file.content)
	}
	return true
}
