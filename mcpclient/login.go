package mcpclient

import (
	"context"

	"github.com/mcpctl/mcpctl/internal/launch"
	"github.com/mcpctl/mcpctl/state"
)

// Login runs the OAuth browser flow for a declared server, and keeps the tokens in the user's configuration folder.
// visit gets the URL that a person must open. The callback listens on loopback at port, or at any port if that is 0.
func Login(ctx context.Context, config *state.Config, address string, port int, visit func(url string)) error {
	server, err := loginLauncher(config, address)
	if err != nil {
		return err
	}
	target, err := server.Prepare(ctx, state.Pins{})
	if err != nil {
		return fromLaunch(err)
	}
	transport := target.Endpoint.Transport()
	defer transport.CloseIdleConnections()
	return target.Endpoint.OAuth.Login(ctx, transport, port, visit)
}

// Logout forgets the tokens that [Login] kept, and reports whether there were any.
func Logout(ctx context.Context, config *state.Config, address string) (bool, error) {
	server, err := loginLauncher(config, address)
	if err != nil {
		return false, err
	}
	endpoint, err := server.LogoutEndpoint()
	if err != nil {
		return false, fromLaunch(err)
	}
	return endpoint.OAuth.Logout(ctx)
}

func loginLauncher(config *state.Config, address string) (*launch.Server, error) {
	opts := new(Options).withDefaults()
	server, err := declaredLauncher(config, address, &opts)
	if err != nil {
		return nil, err
	}
	switch endpoint := server.Launch.HTTP; {
	case endpoint == nil || endpoint.OAuth == nil:
		return nil, failure(StatusError, "server %s has no oauth block, so there is nothing to log in to", address)
	case !endpoint.OAuth.Interactive():
		return nil, failure(StatusError,
			"server %s gets its tokens with its own client credentials, and needs no login", address)
	}
	return server, nil
}
