// Package atomicfile replaces files so that a crash or a full disk leaves the
// old content or the new, never a mixture.
package atomicfile

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// Lock waits until no other process holds dir, and holds it until unlock is called.
func Lock(ctx context.Context, dir string) (unlock func(), err error) {
	unlock, err = lock(ctx, dir)
	if err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", dir, err)
	}
	return unlock, nil
}

const poll = 5 * time.Millisecond

// ErrChanged reports that a file no longer holds what its writer had read.
var ErrChanged = errors.New("it was changed meanwhile")

// Swap replaces the content of the file at path, provided that it is still old. nil stands for no file.
// It follows symbolic links, so writers that reach one file by different paths take turns.
func Swap(ctx context.Context, path string, old, next []byte) error {
	path, err := target(path)
	if err != nil {
		return err
	}
	unlock, err := Lock(ctx, filepath.Dir(path))
	if err != nil {
		return err
	}
	defer unlock()

	current, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if !bytes.Equal(current, old) {
		return ErrChanged
	}
	return Write(path, next, 0o666)
}

// target returns where path leads. Unlike [filepath.EvalSymlinks], it follows a link to a file that is yet to be made.
func target(path string) (string, error) {
	const mostLinks = 40
	for range mostLinks {
		dir, name := filepath.Split(path)
		dir, err := filepath.EvalSymlinks(cmp.Or(dir, "."))
		if err != nil {
			return "", err
		}
		path = filepath.Join(dir, name)
		link, err := os.Readlink(path)
		if err != nil {
			return path, nil // it is no link
		}
		path = link
		if !filepath.IsAbs(link) {
			path = dir + string(filepath.Separator) + link // Join would resolve a ".." before the links in front of it
		}
	}
	return "", fmt.Errorf("%s: too many levels of symbolic links", path)
}

// Write replaces the file at path. An existing file keeps its permissions. The caller holds the
// folder's [Lock]: the temporary file has a fixed name, so that killed writers do not pile them up.
func Write(path string, data []byte, perm fs.FileMode) error {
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
	err = errors.Join(err, f.Sync(), f.Close())
	if err == nil {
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
