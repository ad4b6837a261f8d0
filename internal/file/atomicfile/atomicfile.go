// Package atomicfile replaces files so that a crash or a full disk leaves the
// old content or the new, never a mixture.
package atomicfile

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"
)

// Lock waits until no other process holds dir, and holds it until unlock is called.
func Lock(ctx context.Context, dir string) (unlock func(), err error) {
	const poll = 5 * time.Millisecond
	// Locking the folder itself leaves no file behind, but Windows cannot do that.
	lock := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	if runtime.GOOS == "windows" {
		lock = flock.New(filepath.Join(dir, ".mcpctl.flock"))
	}
	if _, err := lock.TryLockContext(ctx, poll); err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", dir, err)
	}
	return func() { _ = lock.Close() }, nil
}

// Write replaces the file at path, through any symbolic link. An existing file
// keeps its permissions. The caller holds the folder's [Lock]: the temporary
// file has a fixed name, so that killed writers do not pile them up.
func Write(path string, data []byte, perm fs.FileMode) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	temp := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".tmp")
	_ = os.Remove(temp)
	f, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	if old, err := os.Stat(path); err == nil {
		_ = f.Chmod(old.Mode().Perm()) // some file systems have no modes
	}
	_, err = f.Write(data)
	if err = errors.Join(err, f.Sync(), f.Close()); err == nil {
		err = os.Rename(temp, path)
	}
	if err != nil {
		_ = os.Remove(temp)
		return err
	}
	if dir, err := os.Open(filepath.Dir(path)); err == nil {
		_ = dir.Sync() // makes the rename durable where the system can
		_ = dir.Close()
	}
	return nil
}
