package image

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mcpctl/mcpctl/internal/environ"
	"github.com/mcpctl/mcpctl/internal/file/textfile"
)

// A login is the user's, for one registry. The zero value is anonymous.
type login struct {
	// Auth is USER:PASSWORD in base64.
	Auth          string `json:"auth"`
	IdentityToken string `json:"identitytoken"`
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
