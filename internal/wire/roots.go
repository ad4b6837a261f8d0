package wire

import "context"

type rootsKey struct{}

// WithRootsChanges returns the context of a caller who has announced so many changes to its roots.
func WithRootsChanges(ctx context.Context, changes int64) context.Context {
	return context.WithValue(ctx, rootsKey{}, changes)
}

// RootsChanges returns what [WithRootsChanges] was given, or 0.
func RootsChanges(ctx context.Context) int64 {
	changes, _ := ctx.Value(rootsKey{}).(int64)
	return changes
}
