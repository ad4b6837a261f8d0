package image

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mcpctl/mcpctl/internal/environ"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/file/textfile"
)

// A login is the user's, for one registry. The zero value is anonymous.
type login struct {
	// Auth is USER:PASSWORD in base64.
	Auth          string `json:"auth"`
	IdentityToken string `json:"identitytoken"`
}

// logIn answers a registry's challenge.
func (r *registry) logIn(ctx context.Context, challenge, repository string, logins logins) error {
	user, err := logins.find(ctx)
	if err != nil {
		return err
	}
	if user.Auth != "" {
		r.authorization = "Basic " + user.Auth
	}
	if !strings.HasPrefix(strings.ToLower(challenge), "bearer ") {
		return nil
	}
	request, err := tokenRequest(ctx, challenge, repository, user)
	if err != nil {
		return err
	}
	answer, err := r.send(request)
	if err := cmp.Or(err, answer.failure()); err != nil {
		return err
	}
	token := cmp.Or(exact.Text(exact.Lookup(answer.body, "token")), exact.Text(exact.Lookup(answer.body, "access_token")))
	r.authorization = "Bearer " + token
	return nil
}

func tokenRequest(ctx context.Context, challenge, repository string, user login) (*http.Request, error) {
	given := make(map[string]string)
	for _, match := range regexp.MustCompile(`(\w+)="([^"]*)"`).FindAllStringSubmatch(challenge, -1) {
		given[strings.ToLower(match[1])] = match[2]
	}
	realm, err := url.Parse(given["realm"])
	if err != nil || !isSafe(realm) {
		return nil, errors.New("the registry names no safe address at which to log in")
	}
	form := realm.Query()
	form.Set("service", given["service"])
	form.Set("scope", "repository:"+repository+":pull")

	if user.IdentityToken != "" {
		form.Set("grant_type", "refresh_token")
		form.Set("refresh_token", user.IdentityToken)
		form.Set("client_id", "mcpctl")
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, realm.String(), strings.NewReader(form.Encode()))
		if err == nil {
			request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		}
		return request, err
	}
	realm.RawQuery = form.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, realm.String(), nil)
	if err == nil && user.Auth != "" {
		request.Header.Set("Authorization", "Basic "+user.Auth)
	}
	return request, err
}

// logins is where an engine looks for the login of one registry.
type logins struct {
	host  string
	files []string
	env   environ.Env
}

func (p Package) logins(env environ.Env, host string) logins {
	home := env.Get("HOME")
	files := []string{filepath.Join(cmp.Or(env.Get("DOCKER_CONFIG"), filepath.Join(home, ".docker")), "config.json")}
	if p.engine == "podman" {
		files = append([]string{
			env.Get("REGISTRY_AUTH_FILE"),
			filepath.Join(cmp.Or(env.Get("XDG_RUNTIME_DIR"), "/run"), "containers", "auth.json"),
			filepath.Join(cmp.Or(env.Get("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "containers", "auth.json"),
		}, files...)
	}
	return logins{host, files, env}
}

func (l logins) find(ctx context.Context) (login, error) {
	server := l.host
	if server == hub {
		server = hubLogin
	}
	for _, file := range l.files {
		text, err := textfile.Read(file)
		if err != nil {
			continue // most do not exist
		}
		var config struct {
			Auths   map[string]login  `json:"auths"`
			Helpers map[string]string `json:"credHelpers"`
			Store   string            `json:"credsStore"`
		}
		if json.Unmarshal(text, &config) != nil {
			return login{}, fmt.Errorf("the logins in %s cannot be read", file)
		}
		if helper := cmp.Or(config.Helpers[server], config.Store); helper != "" {
			return l.askHelper(ctx, helper, server), nil
		}
		for _, key := range slices.Sorted(maps.Keys(config.Auths)) {
			if hostOf(key) == l.host {
				return config.Auths[key], nil
			}
		}
	}
	return login{}, nil
}

// hostOf reads a key of auths, which older clients wrote as a URL.
func hostOf(key string) string {
	host, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(key, "https://"), "http://"), "/")
	if host == "index."+hub {
		return hub
	}
	return host
}

// askHelper is anonymous if the helper has no login or fails, since a public image needs none.
func (l logins) askHelper(ctx context.Context, helper, server string) login {
	if strings.ContainsAny(helper, `/\`) {
		return login{}
	}
	cmd := exec.CommandContext(ctx, "docker-credential-"+helper, "get")
	cmd.Stdin, cmd.Env, cmd.Dir, cmd.WaitDelay = strings.NewReader(server), l.env, os.TempDir(), time.Second
	output, err := cmd.Output()
	var stored struct{ Username, Secret string }
	if err != nil || json.Unmarshal(output, &stored) != nil || stored.Secret == "" {
		return login{}
	}
	if stored.Username == "<token>" {
		return login{IdentityToken: stored.Secret}
	}
	return login{Auth: base64.StdEncoding.EncodeToString([]byte(stored.Username + ":" + stored.Secret))}
}
