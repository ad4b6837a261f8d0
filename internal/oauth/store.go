package oauth

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"golang.org/x/oauth2"

	"github.com/mcpctl/mcpctl/internal/atomicfile"
	"github.com/mcpctl/mcpctl/internal/exact"
)

// A login is what is kept of one server between runs.
type login struct {
	Registration registration  `json:"registration"`
	Scopes       []string      `json:"scopes,omitempty"`
	Token        *oauth2.Token `json:"token,omitzero"`
}

// file is named by all that a token is bound to, so no other server or issuer finds it.
func (c *Config) file() (string, error) {
	dir, err := os.UserConfigDir()
	if err != nil {
		return "", lasting("there is no folder to keep the login in: %w", err)
	}
	key := exact.Digest(exact.Marshal(append([]string{c.URL.String(), c.Issuer, c.ClientID}, c.Scopes...)))
	return filepath.Join(dir, "mcpctl", "logins", c.Server+"-"+strings.TrimPrefix(key, "sha256:")[:32]+".json"), nil
}

// update lets change read and edit the stored login while no other process can.
func (c *Config) update(ctx context.Context, change func(*login) error) error {
	path, err := c.file()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	unlock, err := atomicfile.Lock(ctx, filepath.Dir(path))
	if err != nil {
		return err
	}
	defer unlock()
	before, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var l login
	if json.Unmarshal(before, &l) != nil {
		l = login{} // a damaged file is mended by logging in
	} else if l.Token != nil {
		c.conceal(l.Token.AccessToken, l.Token.RefreshToken, l.Registration.ClientSecret)
	}
	if err := change(&l); err != nil {
		return err
	}
	if l.Token == nil {
		if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	} else if after := exact.Document(l); !bytes.Equal(before, after) {
		return atomicfile.Write(path, after, 0o600)
	}
	return nil
}

// Logout forgets the stored tokens, and reports whether there were any.
func (c *Config) Logout(ctx context.Context) (wasLoggedIn bool, err error) {
	err = c.update(ctx, func(l *login) error {
		wasLoggedIn, l.Token = l.Token != nil, nil
		return nil
	})
	return wasLoggedIn, err
}
