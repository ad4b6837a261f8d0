package workspace

import (
	"context"

	"github.com/mcpctl/mcpctl/internal/inventory"
	"github.com/mcpctl/mcpctl/internal/trust"
)

// History returns where git keeps the lock. Of a git source it fetches the older commits, unless it is offline.
func (l Location) History(ctx context.Context, offline bool) (inventory.History, error) {
	if !l.hasFetchedLock() {
		repository, path, err := trust.RepositoryOf(ctx, l.LockPath())
		return inventory.History{Git: repository.Git, Tip: "HEAD", Path: path}, err
	}
	commit, path := l.Catalog.Locate(l.LockPath())
	history := inventory.History{Git: l.Catalog.Git, Tip: commit, Path: path}
	if offline {
		return history, nil
	}
	return history, l.Catalog.FetchHistory(ctx)
}
