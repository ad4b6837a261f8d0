package mcpclient

import (
	"context"

	"github.com/mcpctl/mcpctl/state"
)

// Login runs the OAuth browser flow for a declared server, and keeps the tokens in
// the user's configuration folder. visit gets the address that a person must open.
// The callback listens on loopback at port, or at any port if that is 0.
func Login(ctx context.Context, config *state.Config, address string, port int, visit func(url string)) error {
	l, err := loginLaunch(config, address)
	if err == nil {
		err = l.readCredentials()
	}
	if err != nil {
		return err
	}
	endpoint, err := l.endpoint()
	if err != nil {
		return err
	}
	transport := endpoint.Transport()
	defer transport.CloseIdleConnections()
	return endpoint.OAuth.Login(ctx, transport, port, visit)
}

// Logout forgets the tokens that [Login] kept, and reports whether there were any.
func Logout(ctx context.Context, config *state.Config, address string) (bool, error) {
	l, err := loginLaunch(config, address)
	if err != nil {
		return false, err
	}
	endpoint, err := l.endpoint()
	if err != nil {
		return false, err
	}
	return endpoint.OAuth.Logout(ctx)
}

func loginLaunch(config *state.Config, address string) (*launch, error) {
	l, err := declaredLaunch(config, address, nil)
	switch {
	case err != nil:
		return nil, err
	case l.HTTP == nil || l.HTTP.OAuth == nil:
		return nil, failure(StatusError, "server %s has no oauth block, so there is nothing to log in to", address)
	case !l.HTTP.OAuth.Interactive():
		return nil, failure(StatusError, "server %s gets its tokens with its own client credentials, and needs no login", address)
	}
	return l, nil
}
