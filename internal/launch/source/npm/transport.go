package npm

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"
)

// transport reaches a registry as npm would. login is a key from [settings.loginFor], or "".
func (s *settings) transport(login string) (*http.Transport, error) {
	roots, err := s.roots()
	if err != nil {
		return nil, err
	}
	config := &tls.Config{RootCAs: roots, InsecureSkipVerify: s.values["strict-ssl"] == "false"}
	if certificate := s.values[login+":certfile"]; certificate != "" {
		pair, err := tls.LoadX509KeyPair(s.path(certificate), s.path(s.values[login+":keyfile"]))
		if err != nil {
			return nil, fmt.Errorf("the certfile and keyfile in npm's settings cannot be used: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	proxy := s.proxies().ProxyFunc()
	return &http.Transport{
		Proxy:                 func(r *http.Request) (*url.URL, error) { return proxy(r.URL) },
		TLSClientConfig:       config,
		ForceAttemptHTTP2:     true,
		MaxIdleConnsPerHost:   parallelFetches,
		TLSHandshakeTimeout:   30 * time.Second,
		ResponseHeaderTimeout: 2 * time.Minute,
	}, nil
}

func (s *settings) proxies() *httpproxy.Config {
	variable := func(name string) string { return cmp.Or(s.env.Get(name), s.env.Get(strings.ToLower(name))) }
	set := cmp.Or(s.values["https-proxy"], s.values["proxy"])
	if set == "false" {
		set = ""
	}
	return &httpproxy.Config{
		HTTPSProxy: cmp.Or(set, variable("HTTPS_PROXY")),
		HTTPProxy:  cmp.Or(set, variable("HTTPS_PROXY"), variable("HTTP_PROXY")),
		NoProxy:    cmp.Or(strings.ReplaceAll(s.values["noproxy"], "\n", ","), variable("NO_PROXY")),
	}
}

// roots returns the authorities that npm trusts, or nil for the system's.
func (s *settings) roots() (*x509.CertPool, error) {
	// npm passes over a file of authorities that is missing.
	only, _ := os.ReadFile(s.path(s.values["cafile"]))
	if only == nil {
		only = []byte(s.values["ca"])
	}
	if len(only) > 0 {
		pool := x509.NewCertPool()
		pool.AppendCertsFromPEM(only)
		return pool, nil
	}
	extra, _ := os.ReadFile(s.env.Get("NODE_EXTRA_CA_CERTS"))
	if extra == nil {
		return nil, nil
	}
	pool, err := x509.SystemCertPool()
	if err == nil {
		pool.AppendCertsFromPEM(extra)
	}
	return pool, err
}

func (s *settings) path(setting string) string {
	if rest, found := strings.CutPrefix(setting, "~/"); found {
		return filepath.Join(s.env.Get("HOME"), rest)
	}
	return setting
}

// loginFor returns the longest start of an address for which there is a login, as //HOST/PATH, or "".
func (s *settings) loginFor(address *url.URL) string {
	defaultPort := map[string]string{"https": ":443", "http": ":80"}[address.Scheme]
	key := "//" + strings.ToLower(strings.TrimSuffix(address.Host, defaultPort)) + address.EscapedPath()
	for len(key) > len("//") {
		if s.authorization(key) != "" || s.values[key+":certfile"] != "" {
			return key
		}
		shorter, endsInSlash := strings.CutSuffix(key, "/")
		if !endsInSlash {
			shorter = key[:strings.LastIndex(key, "/")+1]
		}
		key = shorter
	}
	return ""
}

// authorization returns the header of a login, or "".
func (s *settings) authorization(login string) string {
	token, basic := s.values[login+":_authToken"], s.values[login+":_auth"]
	user := s.values[login+":username"]
	password, _ := base64.StdEncoding.DecodeString(s.values[login+":_password"])
	switch {
	case token != "":
		return "Bearer " + token
	case basic != "":
		return "Basic " + basic
	case user != "" && len(password) > 0:
		return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+string(password)))
	}
	return ""
}
