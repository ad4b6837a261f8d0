package machine

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/file/atomicfile"
	"github.com/mcpctl/mcpctl/internal/file/paths"
)

// Each install has a folder in the cache's packagesFolder. It is made where it will stay, because scripts record
// paths, and so counts only once its marker is there. The marker's time is that of its last use.
const (
	packagesFolder = "packages"
	filesFolder    = "files"
	markerFile     = "complete"
)

// An Entry is the place of one install in the cache, which need not exist.
type Entry struct {
	dir     string
	offline bool
}

// Entry returns the place of the install that key describes in full. name is for people.
func (m Machine) Entry(name string, key []byte) Entry {
	digest := exact.HexDigest(append([]byte(runtime.GOOS+"/"+runtime.GOARCH+" "), key...))
	return Entry{filepath.Join(m.Cache, packagesFolder, name+"-"+digest[:32]), m.Offline}
}

// Folder returns where the installed files are.
func (e Entry) Folder() string { return filepath.Join(e.dir, filesFolder) }

// Ensure has fill install into the empty [Entry.Folder], unless that is complete and still has the file vital.
// It reports whether fill ran.
func (e Entry) Ensure(ctx context.Context, vital string, fill func() error) (filled bool, err error) {
	if e.isWhole(vital) {
		e.noteUse()
		return false, nil
	}
	if e.offline {
		return false, ErrNotCached
	}
	if err := os.MkdirAll(e.dir, 0o700); err != nil {
		return false, err
	}
	unlock, err := atomicfile.Lock(ctx, e.dir)
	if err != nil {
		return false, err
	}
	defer unlock()
	if e.isWhole(vital) {
		return false, nil // another process was first
	}
	if err := e.clear(); err != nil {
		return false, err
	}
	if err := os.Mkdir(e.Folder(), 0o777); err != nil {
		return false, err
	}
	if err := fill(); err != nil {
		_ = e.clear() // without its marker, what is left is never run
		return false, err
	}
	return true, os.WriteFile(e.marker(), nil, 0o666)
}

func (e Entry) marker() string { return filepath.Join(e.dir, markerFile) }

func (e Entry) isWhole(vital string) bool {
	return paths.Exists(e.marker()) && paths.Exists(filepath.Join(e.Folder(), vital))
}

// noteUse tells [Prune] that a lock still needs the install.
func (e Entry) noteUse() {
	if time.Since(e.lastUsed()) > time.Hour {
		_ = os.Chtimes(e.marker(), time.Time{}, time.Now()) // a cache may be read-only
	}
}

// clear removes the marker first, so that an interruption leaves nothing that passes for whole.
func (e Entry) clear() error {
	if err := os.RemoveAll(e.marker()); err != nil {
		return err
	}
	return os.RemoveAll(e.Folder())
}

func (e Entry) lastUsed() time.Time {
	for _, path := range []string{e.marker(), e.dir} {
		if info, err := os.Stat(path); err == nil {
			return info.ModTime()
		}
	}
	return time.Now()
}

// Scratch returns a new folder for a package manager to work in. The caller removes it, and [Prune] does otherwise.
func (m Machine) Scratch() (string, error) {
	parent := filepath.Join(m.Cache, packagesFolder)
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp(parent, "scratch-")
}

// Prune removes the installs that were last used before a time, and returns how many there were.
func Prune(ctx context.Context, cache string, before time.Time) (removed int, err error) {
	folders, err := os.ReadDir(filepath.Join(cache, packagesFolder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, err
	}
	for _, folder := range folders {
		e := Entry{dir: filepath.Join(cache, packagesFolder, folder.Name())}
		if !folder.IsDir() || e.lastUsed().After(before) {
			continue
		}
		gone, err := e.removeIfUnused(ctx, before)
		if err != nil {
			return removed, err
		}
		if gone {
			removed++
		}
	}
	return removed, nil
}

func (e Entry) removeIfUnused(ctx context.Context, before time.Time) (bool, error) {
	unlock, err := atomicfile.Lock(ctx, e.dir)
	if err != nil {
		return false, err
	}
	if info, err := os.Stat(e.marker()); err == nil && info.ModTime().After(before) {
		unlock()
		return false, nil // it was installed while this waited
	}
	err = e.clear()
	unlock() // Windows cannot remove a folder that is held
	if err != nil {
		return false, err
	}
	return true, os.RemoveAll(e.dir)
}
