package image

import (
	"cmp"
	"strings"

	"github.com/mcpctl/mcpctl/internal/text/lazy"
)

// A reference is an image as a launch names it: NAME[:TAG][@DIGEST].
type reference struct{ written, name, tag, digest string }

const (
	hostForm   = `(?:[a-zA-Z0-9][a-zA-Z0-9.-]*|\[[0-9a-f:]+\])(?::\d+)?`
	partForm   = `[a-z0-9]+(?:[._-]+[a-z0-9]+)*`
	nameForm   = `(?:` + hostForm + `/)?` + partForm + `(?:/` + partForm + `)*`
	tagForm    = `\w[\w.-]*`
	digestForm = `sha256:[0-9a-f]{64}`
)

var (
	referenceForm = lazy.Regexp(`^(` + nameForm + `)(?::(` + tagForm + `))?(?:@(` + digestForm + `))?$`)
	validDigest   = lazy.Regexp(`^` + digestForm + `$`)
)

func parseReference(text string) (reference, bool) {
	match := referenceForm().FindStringSubmatch(text)
	if match == nil || validDigest().MatchString(text) { // that is the ID of a local image
		return reference{}, false
	}
	return reference{text, match[1], cmp.Or(match[2], "latest"), match[3]}, true
}

// The names of Docker Hub: in a reference, for its API, and in a file of logins.
const (
	hub      = "docker.io"
	hubAPI   = "registry-1.docker.io"
	hubLogin = "https://index.docker.io/v1/"
)

// locate returns the registry that a name leads to, and the repository there, by docker's rules.
func (r reference) locate() (host, repository string) {
	host, repository, hasSlash := strings.Cut(r.name, "/")
	isHost := hasSlash && (strings.ContainsAny(host, ".:") || host == "localhost" || host != strings.ToLower(host))
	if !isHost {
		host, repository = hub, r.name
	}
	if host != hub && host != "index."+hub {
		return host, repository
	}
	if !strings.Contains(repository, "/") {
		repository = "library/" + repository
	}
	return hub, repository
}
