package image

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/mcpctl/mcpctl/internal/environ"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/internal/wire"
)

// manifestTypes has the indexes first. Without them, a registry would answer with the manifest of one platform.
const manifestTypes = "application/vnd.oci.image.index.v1+json, " +
	"application/vnd.docker.distribution.manifest.list.v2+json, " +
	"application/vnd.oci.image.manifest.v1+json, application/vnd.docker.distribution.manifest.v2+json"

// A registry is one repository's part of the OCI distribution API.
type registry struct {
	client        *http.Client
	authorization string
}

// lookUp returns the digest to which the tag leads.
func (p Package) lookUp(ctx context.Context, env environ.Env) (string, error) {
	host, repository := p.locate()
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: tlsFor(host, env)}
	defer transport.CloseIdleConnections()
	r := &registry{client: &http.Client{Transport: transport, Timeout: time.Minute, CheckRedirect: keepTLS}}
	manifest := &url.URL{Scheme: "https", Host: host, Path: "/v2/" + repository + "/manifests/" + p.tag}
	if host == hub {
		manifest.Host = hubAPI
	}

	// Docker Hub counts a GET as a pull.
	answer, err := r.ask(ctx, http.MethodHead, manifest)
	if errors.Is(err, http.ErrSchemeMismatch) && wire.IsLoopback(manifest.Hostname()) {
		manifest.Scheme = "http" // as docker allows, on this machine only
		answer, err = r.ask(ctx, http.MethodHead, manifest)
	}
	if err == nil && answer.status == http.StatusUnauthorized {
		err = r.logIn(ctx, answer.header.Get("WWW-Authenticate"), repository, p.logins(env, host))
		if err == nil {
			answer, err = r.ask(ctx, http.MethodHead, manifest)
		}
	}
	if err := cmp.Or(err, answer.failure()); err != nil {
		return "", err
	}
	if digest := answer.header.Get("Docker-Content-Digest"); validDigest().MatchString(digest) {
		return digest, nil
	}
	answer, err = r.ask(ctx, http.MethodGet, manifest)
	return "sha256:" + exact.HexDigest(answer.body), cmp.Or(err, answer.failure())
}

type answer struct {
	status int
	header http.Header
	body   []byte
}

func (a answer) failure() error {
	if a.status == http.StatusOK {
		return nil
	}
	return fmt.Errorf("the registry answered %d %s", a.status, http.StatusText(a.status))
}

func (r *registry) ask(ctx context.Context, method string, address *url.URL) (answer, error) {
	request, err := http.NewRequestWithContext(ctx, method, address.String(), nil)
	if err != nil {
		return answer{}, err
	}
	request.Header.Set("Accept", manifestTypes)
	if r.authorization != "" {
		request.Header.Set("Authorization", r.authorization)
	}
	return r.send(request)
}

func (r *registry) send(request *http.Request) (answer, error) {
	const longest = 4 << 20
	response, err := r.client.Do(request)
	if errors.Is(err, http.ErrSchemeMismatch) {
		return answer{}, http.ErrSchemeMismatch
	} else if err != nil {
		return answer{}, errors.New("the registry cannot be reached: " + hidden.Escape(errors.Unwrap(err).Error()))
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, longest))
	return answer{response.StatusCode, response.Header, body}, err
}

// keepTLS keeps a login from following a redirect to plain HTTP.
func keepTLS(next *http.Request, via []*http.Request) error {
	if len(via) > 10 || !isSafe(next.URL) {
		return errors.New("it redirects too often, or to plain HTTP")
	}
	return nil
}

func isSafe(address *url.URL) bool {
	return address.Scheme == "https" || wire.IsLoopback(address.Hostname())
}

// tlsFor reads the authorities and the client's certificate that the engines keep for a registry.
func tlsFor(host string, env environ.Env) *tls.Config {
	config := new(tls.Config)
	home := env.Get("HOME")
	for _, folder := range []string{"/etc/docker", "/etc/containers", home + "/.docker", home + "/.config/containers"} {
		dir := filepath.Join(folder, "certs.d", host)
		files, _ := os.ReadDir(dir) // most registries have none
		for _, file := range files {
			path := filepath.Join(dir, file.Name())
			switch filepath.Ext(path) {
			case ".crt":
				config.RootCAs = withAuthority(config.RootCAs, path)
			case ".cert":
				if pair, err := tls.LoadX509KeyPair(path, strings.TrimSuffix(path, ".cert")+".key"); err == nil {
					config.Certificates = append(config.Certificates, pair)
				}
			}
		}
	}
	return config
}

func withAuthority(pool *x509.CertPool, path string) *x509.CertPool {
	if pool == nil {
		system, _ := x509.SystemCertPool()
		pool = cmp.Or(system, x509.NewCertPool())
	}
	pem, _ := os.ReadFile(path) // without it, the connection fails and says why
	pool.AppendCertsFromPEM(pem)
	return pool
}
