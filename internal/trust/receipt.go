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

	"github.com/mcpctl/mcpctl/internal/environ"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/file/atomicfile"
	"github.com/mcpctl/mcpctl/internal/file/paths"
	"github.com/mcpctl/mcpctl/internal/file/userdir"
	"github.com/mcpctl/mcpctl/state"
)

// remoteDefault is the only branch that is known to have been reviewed. Anyone can push one that is called main.
const remoteDefault = "refs/remotes/origin/HEAD"

// tipSuffix ends the name of the file beside a receipt that says where that branch stood when it was written.
const tipSuffix = ".tip"

// A Receipt is a copy, outside the project, of the last lock at one path that could be trusted.
type Receipt struct {
	lockPath string
	// files has a name for each way to say where the lock is. The first that exists counts, so a branch
	// gets no fresh start by putting a link in the place of the lock or its folder.
	files []string
}

// ReceiptFor returns the receipt of the lock at a path. It reads nothing yet.
func ReceiptFor(lockPath string, env environ.Env) (*Receipt, error) {
	home, err := userdir.State(env)
	if err != nil {
		return nil, err
	}
	r := &Receipt{lockPath: lockPath}
	for _, spelling := range []string{paths.InRealFolder(lockPath), paths.Absolute(lockPath), paths.Real(lockPath)} {
		digest := exact.HexDigest([]byte(spelling))
		if name := filepath.Join(home, "receipts", digest+".json"); !slices.Contains(r.files, name) {
			r.files = append(r.files, name)
		}
	}
	return r, nil
}

// Path returns the file that changes when the receipt does.
func (r *Receipt) Path() string { return r.files[0] }

// Admit returns what a gateway may serve of a lock, whose text is content, and names what it withholds.
// It renews the receipt with the first lock that it sees, and with a new one on the remote's default branch.
func (r *Receipt) Admit(ctx context.Context, lock *state.Lock, content []byte) (*state.Lock, []string, error) {
	kept, err := r.read()
	switch {
	case err != nil:
		return nil, nil, err
	case bytes.Equal(kept, content):
		return lock, nil, nil
	case kept == nil:
		return lock, nil, r.write(ctx, content)
	}
	switch reviewed, isNews := r.onRemote(ctx, lock); {
	case reviewed && isNews:
		return lock, nil, r.write(ctx, content)
	case reviewed:
		return lock, nil, nil // the receipt is the later of the two, and stays for the way back to its branch
	}
	narrowed, withheld := Narrow(decodeReceipt(kept), lock)
	return narrowed, withheld, nil
}

// Begin starts a receipt that approves nothing, unless there is one already.
func (r *Receipt) Begin(ctx context.Context) error {
	kept, err := r.read()
	if err != nil || kept != nil {
		return err
	}
	return r.write(ctx, new(state.Lock).Encode())
}

// Exceeded returns the trusted lock if a gateway would withhold any of lock, and else nil.
func (r *Receipt) Exceeded(ctx context.Context, lock *state.Lock) (*state.Lock, error) {
	kept, err := r.read()
	if err != nil || kept == nil {
		return nil, err
	}
	trusted := decodeReceipt(kept)
	if _, withheld := Narrow(trusted, lock); withheld == nil {
		return nil, nil
	}
	if reviewed, _ := r.onRemote(ctx, lock); reviewed {
		return nil, nil
	}
	return trusted, nil
}

// Confirm records that a person has approved all of lock.
func (r *Receipt) Confirm(ctx context.Context, lock *state.Lock) error {
	return r.write(ctx, lock.Encode())
}

// Revoke takes out of the receipt what lock no longer allows, and confirms nothing else of it.
func (r *Receipt) Revoke(ctx context.Context, lock *state.Lock) error {
	kept, err := r.read()
	if err != nil {
		return err
	}
	return r.write(ctx, withRevocations(decodeReceipt(kept), lock).Encode())
}

// decodeReceipt takes a damaged receipt for one that approves nothing. The next apply replaces it.
func decodeReceipt(content []byte) *state.Lock {
	lock, err := state.Decode(content)
	if err != nil {
		return new(state.Lock)
	}
	return lock
}

// onRemote reports whether a lock is the one on the remote's default branch, as far as git has fetched it,
// and whether it got there after the receipt was written. A branch that has moved backwards vouches for nothing.
func (r *Receipt) onRemote(ctx context.Context, lock *state.Lock) (reviewed, isNews bool) {
	holds := func(commit string) bool {
		there, err := lockAt(ctx, r.lockPath, commit)
		return err == nil && bytes.Equal(there.Encode(), lock.Encode())
	}
	tip, err := commitOf(ctx, r.lockPath, remoteDefault)
	if err != nil || !holds(tip) {
		return false, false
	}
	seen, _ := os.ReadFile(r.Path() + tipSuffix) // there may have been no remote
	if len(seen) == 0 {
		return true, true
	}
	_, err = git(ctx, filepath.Dir(r.lockPath), "merge-base", "--is-ancestor", string(seen), tip)
	return err == nil, !holds(string(seen))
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
	tip, err := commitOf(ctx, r.lockPath, remoteDefault)
	if err != nil {
		return nil // there is no such branch, and any earlier record of it stays
	}
	return atomicfile.Write(r.Path()+tipSuffix, []byte(tip), 0o600)
}
