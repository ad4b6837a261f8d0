package workspace

import (
	"context"
	"errors"
	"time"

	"github.com/mcpctl/mcpctl/internal/gitsource"
	"github.com/mcpctl/mcpctl/internal/rescue"
)

// DefaultFetchInterval is how often a command that lasts fetches its git sources.
const DefaultFetchInterval = 5 * time.Minute

// Fetch brings git sources up to date, side by side. Of one whose copy still serves it only warns.
func Fetch(ctx context.Context, sources []*gitsource.Source, warn func(message string)) error {
	errs := make([]error, len(sources))
	rescue.Resume(rescue.Each(sources, len(sources), func(i int, s *gitsource.Source) error {
		errs[i] = s.Fetch(ctx)
		return nil
	}))
	for i, err := range errs {
		if _, isStale := errors.AsType[*gitsource.StaleError](err); isStale {
			warn(err.Error())
			errs[i] = nil
		}
	}
	return errors.Join(errs...)
}

// KeepFetching fetches the git sources of l until stop is called. A [Follower] notices what that brings.
func (l Location) KeepFetching(ctx context.Context, every time.Duration, warn func(message string)) (stop func()) {
	sources := l.gitSources()
	if sources == nil {
		return func() {}
	}
	return rescue.Every(ctx, every, func(ctx context.Context) {
		if err := Fetch(ctx, sources, warn); err != nil && ctx.Err() == nil {
			warn(err.Error())
		}
	})
}

func (l Location) gitSources() (sources []*gitsource.Source) {
	if l.Catalog != nil {
		sources = append(sources, l.Catalog)
	}
	for _, policy := range l.Policies {
		if policy.Source != nil {
			sources = append(sources, policy.Source)
		}
	}
	return sources
}

// Latest returns l with Config at the current copy of its Catalog, so that all is read from one commit.
func (l Location) Latest() (Location, error) {
	if l.Catalog == nil {
		return l, nil
	}
	current, err := l.Catalog.Current()
	l.Config = current.Path
	return l, err
}

// expiry returns when the first copy of a git source will be too old, or else the zero time.
func (l Location) expiry() (first time.Time) {
	for _, s := range l.gitSources() {
		current, _ := s.Current() // reading it reports the error
		if end := current.Expires; !end.IsZero() && (first.IsZero() || end.Before(first)) {
			first = end
		}
	}
	return first
}
