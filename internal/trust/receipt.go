package trust

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/environ"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/file/atomicfile"
	"github.com/mcpctl/mcpctl/internal/file/paths"
	"github.com/mcpctl/mcpctl/internal/file/userdir"
	"github.com/mcpctl/mcpctl/state"
)

// remoteDefault is the only branch that is known to have been reviewed. Anyone can push one that is called main.
const remoteDefault = "refs/remotes/origin/HEAD"

// A Receipt is a copy, outside the project, of the last lock at one path that could be trusted.
type Receipt struct {
	lockPath string
	// files has one name for where the lock's folder really is, and one for how it was reached if that differs.
	// The second keeps a branch from getting a fresh start by putting a link in the folder's place.
	files []string
}

// ReceiptFor returns the receipt of the lock at a path. It reads nothing yet.
func ReceiptFor(lockPath string, env environ.Env) (*Receipt, error) {
	home, err := userdir.State(env)
	if err != nil {
		return nil, err
	}
	r := &Receipt{lockPath: lockPath}
	dir := filepath.Dir(lockPath)
	for _, folder := range slices.Compact([]string{paths.Real(dir), paths.Absolute(dir)}) {
		digest := exact.Digest([]byte(filepath.Join(folder, filepath.Base(lockPath))))
		r.files = append(r.files, filepath.Join(home, "receipts", strings.TrimPrefix(digest, "sha256:")+".json"))
	}
	return r, nil
}

// Path returns the file that changes when the receipt does.
func (r *Receipt) Path() string { return r.files[0] }

// Admit returns what a gateway may serve of a lock, whose text is content, and names what it withholds.
// It renews the receipt with the first lock that it sees, and with one that is on the remote's default branch.
func (r *Receipt) Admit(ctx context.Context, lock *state.Lock, content []byte) (*state.Lock, []string, error) {
	kept, err := r.read()
	switch {
	case err != nil:
		return nil, nil, err
	case bytes.Equal(kept, content):
		return lock, nil, nil
	case kept == nil || r.isOnRemote(ctx, lock):
		return lock, nil, r.write(ctx, content)
	}
	narrowed, withheld := Narrow(decodeReceipt(kept), lock)
	return narrowed, withheld, nil
}

// Exceeded returns the trusted lock if a gateway would withhold any of lock, and else nil.
func (r *Receipt) Exceeded(ctx context.Context, lock *state.Lock) (*state.Lock, error) {
	kept, err := r.read()
	if err != nil || kept == nil {
		return nil, err
	}
	trusted := decodeReceipt(kept)
	if _, withheld := Narrow(trusted, lock); withheld == nil || r.isOnRemote(ctx, lock) {
		return nil, nil
	}
	return trusted, nil
}

// Confirm records that a person has approved all of lock.
func (r *Receipt) Confirm(ctx context.Context, lock *state.Lock) error {
	return r.write(ctx, lock.Encode())
}

// decodeReceipt takes a damaged receipt for one that approves nothing. The next apply replaces it.
func decodeReceipt(content []byte) *state.Lock {
	lock, err := state.Decode(content)
	if err != nil {
		return new(state.Lock)
	}
	return lock
}

// isOnRemote goes by what git has fetched. It is false wherever git cannot tell.
func (r *Receipt) isOnRemote(ctx context.Context, lock *state.Lock) bool {
	commit, err := commitOf(ctx, r.lockPath, remoteDefault)
	if err != nil {
		return false
	}
	reviewed, err := lockAt(ctx, r.lockPath, commit)
	return err == nil && bytes.Equal(reviewed.Encode(), lock.Encode())
}

// read returns nil if there is no receipt yet.
func (r *Receipt) read() ([]byte, error) {
	for _, name := range r.files {
		content, err := os.ReadFile(name)
		if err == nil {
			return content, nil
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("cannot read the receipt of the lock: %w", err)
		}
	}
	return nil, nil
}

func (r *Receipt) write(ctx context.Context, content []byte) error {
	if err := r.writeFiles(ctx, content); err != nil {
		return fmt.Errorf("cannot keep a receipt of the lock: %w", err)
	}
	return nil
}

func (r *Receipt) writeFiles(ctx context.Context, content []byte) error {
	dir := filepath.Dir(r.Path())
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	unlock, err := atomicfile.Lock(ctx, dir)
	if err != nil {
		return err
	}
	defer unlock()
	for _, name := range r.files {
		if err := atomicfile.Write(name, content, 0o600); err != nil {
			return err
		}
	}
	return nil
}
