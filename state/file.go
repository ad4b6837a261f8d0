package state

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/mcpctl/mcpctl/internal/file/atomicfile"
)

// FileName is the lock's name in the configuration's folder.
const FileName = "mcpctl.lock.json"

// ErrChanged reports that another writer replaced the lock since it was read.
var ErrChanged = errors.New("the lock changed since this plan was made")

// A File is a lock as it was read from disk.
type File struct {
	Path string
	Lock *Lock

	content []byte // nil if there was no file
}

// ReadFile reads the lock at path. Where there is no file, the lock is empty.
func ReadFile(path string) (*File, error) {
	content, err := readIfExists(path)
	if err != nil {
		return nil, err
	}
	if content == nil {
		return &File{Path: path, Lock: new(Lock)}, nil
	}
	lock, err := Decode(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &File{Path: path, Lock: lock, content: content}, nil
}

// Exists reports whether there was a file to read.
func (f *File) Exists() bool { return f.content != nil }

// Replace writes next, provided that the file is still as f read it: otherwise
// it returns [ErrChanged]. Whatever happens, the file is the old lock or the new one.
func (f *File) Replace(ctx context.Context, next *Lock) error {
	content := next.Encode()
	if _, err := Decode(content); err != nil {
		return fmt.Errorf("refusing to write a lock that could not be read back: %w", err)
	}
	err := atomicfile.Swap(ctx, f.Path, f.content, content)
	if errors.Is(err, atomicfile.ErrChanged) {
		return ErrChanged
	} else if err != nil {
		return fmt.Errorf("cannot write the lock, which is unchanged: %w", err)
	}
	f.Lock, f.content = next, content
	return nil
}

func readIfExists(path string) ([]byte, error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the lock: %w", err)
	}
	return content, nil
}
