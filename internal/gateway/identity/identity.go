// Package identity tells from a bearer token who is calling a gateway.
package identity

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
)

// The names of the callers that stand for whoever can connect, and for whoever has the one shared token.
const (
	Anonymous = "anonymous"
	Shared    = "shared-token"
)

// IsCommon reports whether several people may well be calling under a name. No other source may give it out.
func IsCommon(name string) bool { return name == Anonymous || name == Shared }

// An Identity is who a token proves its bearer to be.
type Identity struct {
	Name   string
	Groups []string
}

// A Source knows tokens. Its errors never hold one.
type Source interface {
	Identify(ctx context.Context, token string) (Identity, error)
}

var (
	// ErrUnknown is the refusal of a token that a source does not have.
	ErrUnknown = errors.New("the token is not known")
	// ErrUnavailable reports that a source can vouch for nobody at present.
	ErrUnavailable = errors.New("the gateway cannot read its list of callers")
)

// WithShared returns a source that knows token as [Shared], and asks others, which may be nil, about the rest.
func WithShared(token string, others Source) Source {
	return &shared{sum: sha256.Sum256([]byte(token)), others: others}
}

type shared struct {
	sum    digest
	others Source
}

// Identify compares digests, so its time does not show the length.
func (s *shared) Identify(ctx context.Context, token string) (Identity, error) {
	given := sha256.Sum256([]byte(token))
	switch {
	case subtle.ConstantTimeCompare(given[:], s.sum[:]) == 1:
		return Identity{Name: Shared}, nil
	case s.others == nil:
		return Identity{}, ErrUnknown
	}
	return s.others.Identify(ctx, token)
}
