package identity

import (
	"context"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"sync"

	"github.com/mcpctl/mcpctl/internal/file/textfile"
	"github.com/mcpctl/mcpctl/internal/file/watch"
)

// A File is a [Source] that has the digests of its tokens in a file, and follows that file.
type File struct {
	path    string
	log     *slog.Logger
	changed func()

	mu      sync.Mutex
	mark    *watch.Mark
	known   map[digest]Identity // nil while the file cannot be used
	problem string              // why, as it was last logged
}

// OpenFile reads a tokens file. changed is called after each later reading.
func OpenFile(path string, log *slog.Logger, changed func()) (*File, error) {
	f := &File{path: path, log: log, changed: changed}
	if err := f.read(); err != nil {
		return nil, err
	}
	return f, nil
}

// Identify looks at the file each time, so a token that is taken out is refused from the next request on.
func (f *File) Identify(_ context.Context, token string) (Identity, error) {
	known := f.current()
	if known == nil {
		return Identity{}, ErrUnavailable
	}
	// The time of the lookup tells only of the digest, from which no token can be worked out.
	id, found := known[sha256.Sum256([]byte(token))]
	if !found {
		return Identity{}, ErrUnknown
	}
	return id, nil
}

// Refresh takes in a change without waiting for a request. It also tries again after a failure, which may have passed.
func (f *File) Refresh() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.known == nil || f.mark.Changed() {
		f.reload()
	}
}

func (f *File) current() map[digest]Identity {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.mark.Changed() {
		f.reload()
	}
	return f.known
}

// reload keeps no token if the file is broken, since that may be a revocation with a slip in it.
func (f *File) reload() {
	err := f.read()
	switch {
	case err == nil:
		f.problem = ""
		f.log.Info("tokens reloaded", "tokens", len(f.known))
		f.changed()
	case err.Error() != f.problem:
		f.problem = err.Error()
		f.log.Error("its callers are refused until the tokens file can be used", "error", f.problem)
	}
}

func (f *File) read() error {
	f.mark = watch.File(f.path)
	f.known = nil
	text, err := textfile.Read(f.path)
	if err != nil {
		return fmt.Errorf("cannot read the tokens: %w", err)
	}
	f.known, err = parse(string(text))
	if err != nil {
		return fmt.Errorf("%s: %w", f.path, err)
	}
	return nil
}
