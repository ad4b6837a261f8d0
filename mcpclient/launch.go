package mcpclient

import (
	"bytes"
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcpctl/mcpctl/internal/environ"
	"github.com/mcpctl/mcpctl/internal/file/textfile"
	"github.com/mcpctl/mcpctl/internal/launch/oauth"
	"github.com/mcpctl/mcpctl/internal/launch/proc"
	"github.com/mcpctl/mcpctl/internal/launcher"
	"github.com/mcpctl/mcpctl/internal/model/mask"
	"github.com/mcpctl/mcpctl/internal/model/template"
	"github.com/mcpctl/mcpctl/internal/npm"
	"github.com/mcpctl/mcpctl/internal/pins"
	"github.com/mcpctl/mcpctl/internal/secret"
	"github.com/mcpctl/mcpctl/internal/session"
	"github.com/mcpctl/mcpctl/state"
)

// A launch turns a [state.Launch] into a connection. It is the only place where credentials are read.
type launch struct {
	*state.Launch
	address  string
	options  state.Options
	declared *state.Declared // for the labels of credentials; may be nil
	opts     *Options
	secrets  *secret.Redactor
}

// connect comes after readCredentials.
func (l *launch) connect(ctx context.Context, pinned state.Package, lastProtocol func() string) (s *session.Session, err error) {
	opts := &session.Options{
		Identity: state.Identity{
			Name: cmp.Or(l.Client.Name, l.opts.Name), Version: cmp.Or(l.Client.Version, l.opts.Version), Capabilities: l.Client.Capabilities,
		},
		Protocol:     l.ProtocolVersion,
		LastProtocol: lastProtocol,
		Timeout:      time.Duration(cmp.Or(l.options.StartupTimeout, state.Duration(time.Minute))),
		Secrets:      l.secrets,
	}
	if l.opts.Trace != nil {
		opts.Trace = func(line string) { fmt.Fprintf(l.opts.Trace, "[%s] %s\n", l.address, line) }
	}
	if l.Stdio != nil {
		opts.Command, err = l.command(ctx, pinned)
	} else {
		opts.Endpoint, err = l.endpoint()
	}
	if err != nil {
		return nil, l.secrets.Error(err)
	}
	return session.Connect(ctx, opts)
}

// readCredentials names no variable in its error: people paste the secret itself there.
func (l *launch) readCredentials() error {
	l.secrets = new(secret.Redactor)
	var missing []string
	for _, variable := range l.Credentials() {
		switch value := os.Getenv(variable); {
		case strings.TrimSpace(value) == "" && l.declared != nil:
			label := l.declared.Source.Credentials[variable]
			missing = append(missing, fmt.Sprintf("credential %q (%s)", label.Name, label.Position))
		case strings.TrimSpace(value) == "":
			missing = []string{"a credential"}
		case !slices.Contains(l.NotSensitive, variable):
			l.secrets.Add(value, template.Reference(variable))
		}
	}
	for _, literal := range mask.Literals(*l.Launch) {
		l.secrets.Suspect(literal.Text)
	}
	if missing != nil {
		return failure(StatusError, "%s needs %s, whose environment variable is not set or is empty", l.address, strings.Join(missing, " and ")).
			advise("The server was not started. Set the variable that the credential block names.")
	}
	return nil
}

func (l *launch) command(ctx context.Context, pinned state.Package) (c *proc.Command, err error) {
	c = &proc.Command{Dir: pins.Path(l.opts.Dir, l.Stdio.Dir)}
	if info, err := os.Stat(c.Dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("its dir, %s, is not a folder", c.Dir)
	}
	args := l.Stdio.Args
	if npx := launcher.Pinned(l.Stdio); npx != nil {
		installer, err := npm.For(l.Launch)
		if err != nil {
			return nil, err
		}
		if c.Path, err = installer.Program(ctx, npx, pinned, l.opts.Offline); err != nil {
			return nil, err
		}
		args = npx.Args
	} else if c.Path, err = lookPath(c.Dir, l.Stdio.Command); err != nil {
		return nil, err
	}
	for _, arg := range args {
		c.Args = append(c.Args, template.Expand(arg, os.Getenv))
	}

	inherited := l.Stdio.InheritEnv
	if slices.Contains(inherited, state.StandardEnv) {
		inherited = slices.Concat(inherited, environ.Standard())
	}
	c.Env = environ.Env(os.Environ()).Select(inherited...)
	for _, name := range slices.Sorted(maps.Keys(l.Stdio.Env)) {
		c.Env = append(c.Env, name+"="+template.Expand(l.Stdio.Env[name], os.Getenv)) // the last one wins
	}
	return c, nil
}

func lookPath(dir, command string) (string, error) {
	bare := filepath.Base(command) == command
	if !bare {
		command = pins.Path(dir, command)
	}
	path, err := exec.LookPath(command)
	switch {
	case err == nil:
		return path, nil
	case strings.Contains(filepath.Base(command), " "):
		return "", fmt.Errorf("%w\nNo shell is used: put the program alone in command, and the rest in args", errors.Unwrap(err))
	case bare:
		return "", fmt.Errorf("the command %q was not found on PATH\nInstall it, or give its path, such as \"./%[1]s\"", command)
	}
	return "", fmt.Errorf("%w\nCheck that command names an executable file; a relative path starts in the configuration's folder, or in dir", err)
}

func (l *launch) endpoint() (e *session.Endpoint, err error) {
	declared := l.Endpoint()
	e = &session.Endpoint{SSE: l.SSE != nil, Headers: make(http.Header)}
	// A value that was read from a file often ends in a newline, which no header or URL can hold.
	trimmed := func(variable string) string { return strings.TrimSpace(os.Getenv(variable)) }
	escaped := func(variable string) string {
		return strings.ReplaceAll(url.QueryEscape(trimmed(variable)), "+", "%20")
	}
	if e.URL, err = url.Parse(template.Expand(declared.URL, escaped)); err != nil {
		return nil, errors.New("its url is not valid")
	}
	for name, value := range declared.Headers {
		e.Headers.Set(name, template.Expand(value, trimmed))
	}
	if declared.BearerToken != "" {
		e.Headers.Set("Authorization", "Bearer "+template.Expand(declared.BearerToken, trimmed))
	}
	if o := declared.OAuth; o != nil {
		e.OAuth = &oauth.Config{
			Server: l.address, URL: e.URL, Interactive: o.Interactive(), Issuer: o.Issuer, ClientID: o.ClientID, Scopes: o.Scopes,
			ClientSecret: template.Expand(o.ClientSecret, trimmed), PrivateKey: template.Expand(o.PrivateKey, trimmed), Secrets: l.secrets,
		}
	}
	if declared.CAFile != "" {
		e.RootCAs, err = l.authorities(declared)
	}
	return e, err
}

func (l *launch) authorities(e *state.Endpoint) (*x509.CertPool, error) {
	pem, err := textfile.Read(pins.Path(l.opts.Dir, e.CAFile))
	if err != nil {
		return nil, failure(StatusError, "the ca_file of %s cannot be read", l.address).because(err)
	}
	if digest, _ := pins.DigestOf(bytes.NewReader(pem)); digest != e.CADigest {
		return nil, failure(StatusDrift, "the ca_file of %s no longer matches the lock", l.address).advise(reviewAdvice)
	}
	pool, err := x509.SystemCertPool()
	if err != nil {
		pool = x509.NewCertPool()
	}
	pool.AppendCertsFromPEM(pem)
	return pool, nil
}
