//go:build unix

package atomicfile

import (
	"context"
	"os"

	"github.com/gofrs/flock"
)

// lock locks the folder itself, which leaves no file behind.
func lock(ctx context.Context, dir string) (unlock func(), err error) {
	folder := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	_, err = folder.TryLockContext(ctx, poll)
	return func() { _ = folder.Close() }, err
}
