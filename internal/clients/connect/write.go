package connect

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/mcpctl/mcpctl/internal/file/atomicfile"
)

// Write carries out all the rewrites, or none. It fails for a file that has changed since it was read.
func Write(ctx context.Context, rewrites []*Rewrite) error {
	for i, r := range rewrites {
		err := r.write(ctx)
		if err == nil {
			continue
		}
		err = fmt.Errorf("cannot write %s: %w", r.Path, err)
		var left error
		for _, written := range rewrites[:i] {
			left = errors.Join(left, written.undo(context.WithoutCancel(ctx)))
		}
		if left != nil {
			return errors.Join(err, left)
		}
		return fmt.Errorf("%w\nNo file was changed", err)
	}
	return nil
}

func (r *Rewrite) write(ctx context.Context) error {
	if err := os.MkdirAll(filepath.Dir(r.Path), 0o777); err != nil {
		return err
	}
	return atomicfile.Swap(ctx, r.Path, r.stored, r.file.Stored)
}

func (r *Rewrite) undo(ctx context.Context) (err error) {
	if r.stored == nil {
		err = os.Remove(r.Path)
	} else {
		err = atomicfile.Swap(ctx, r.Path, r.file.Stored, r.stored)
	}
	if err != nil {
		return fmt.Errorf("%s was rewritten, and cannot be put back: %w", r.Path, err)
	}
	return nil
}
