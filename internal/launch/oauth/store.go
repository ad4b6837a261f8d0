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

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/file/atomicfile"
	"github.com/mcpctl/mcpctl/internal/file/userdir"
)

// A login is what is kept of one server between runs.
type login struct {
	Registration registration  `json:"registration"`
	Scopes       []string      `json:"scopes,omitempty"` // for the next login to ask for
	Token        *oauth2.Token `json:"token,omitzero"`
}

// lock holds the server's own folder, so that one server's slow renewal holds up no other.
func (c *Config) lock(ctx context.Context) (dir string, unlock func(), err error) {
	logins, err := userdir.Logins()
	if err != nil {
		return "", nil, lasting("there is no folder to keep the login in: %w", err)
	}
	dir = filepath.Join(logins, c.Server+"-"+shortDigest(c.URL.Scheme, c.URL.Host))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", nil, err
	}
	unlock, err = atomicfile.Lock(ctx, dir)
	return dir, unlock, err
}

func shortDigest(parts ...string) string {
	return exact.HexDigest(exact.Marshal(parts))[:32]
}

// loginName takes in all that a token is bound to, so no other resource or issuer finds it.
func (c *Config) loginName() string {
	binding := append([]string{c.URL.String(), c.Issuer, c.ClientID}, c.Scopes...)
	if overrides := string(exact.Marshal(c.IssuerOverrides)); overrides != "{}" {
		binding = append(binding, overrides)
	}
	return shortDigest(binding...) + ".json"
}

// update lets change read and edit the stored login while no other process can.
func (c *Config) update(ctx context.Context, change func(*login) error) error {
	dir, unlock, err := c.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	path := filepath.Join(dir, c.loginName())
	before, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var l login
	if err := json.Unmarshal(before, &l); err != nil {
		l = login{} // a damaged file is mended by logging in
	}
	if l.Token != nil {
		c.conceal(l.Token)
		c.Secrets.Add(l.Registration.ClientSecret, clientSecretReference)
	}
	if err := change(&l); err != nil {
		return err
	}
	if after := exact.Document(l); l.Token != nil && !bytes.Equal(before, after) {
		return atomicfile.Write(path, after, 0o600)
	}
	return nil
}

// Logout forgets the server's tokens, also those of an earlier oauth block, and reports whether there were any.
func (c *Config) Logout(ctx context.Context) (wasLoggedIn bool, err error) {
	dir, unlock, err := c.lock(ctx)
	if err != nil {
		return false, err
	}
	defer unlock()
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.Contains(entry.Name(), ".json") { // also the temporary file of a write that was cut short
			wasLoggedIn = true
			err = errors.Join(err, os.Remove(filepath.Join(dir, entry.Name())))
		}
	}
	return wasLoggedIn, err
}
