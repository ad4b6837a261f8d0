package image

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/text/lazy"
)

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

var parameterForm = lazy.Regexp(`(\w+)="([^"]*)"`)

func tokenRequest(ctx context.Context, challenge, repository string, user login) (*http.Request, error) {
	given := make(map[string]string)
	for _, match := range parameterForm().FindAllStringSubmatch(challenge, -1) {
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
