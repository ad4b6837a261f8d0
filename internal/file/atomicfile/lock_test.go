package atomicfile_test

import (
	"context"
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcpctl/mcpctl/internal/file/atomicfile"
)

func TestLockAdmitsOneAndLeavesNothing(t *testing.T) {
	dir, err := os.MkdirTemp("", "lock-") // not t.TempDir: Remove below fails unless it is empty
	if err != nil {
		t.Fatal(err)
	}
	var holders atomic.Int32
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() {
			for range 10 {
				unlock, err := atomicfile.Lock(t.Context(), dir)
				if err != nil {
					t.Error(err)
					return
				}
				if holders.Add(1) > 1 {
					t.Error("two hold it")
				}
				ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
				if _, err := atomicfile.Lock(ctx, dir); !errors.Is(err, context.DeadlineExceeded) {
					t.Errorf("while it is held: %v", err)
				}
				cancel()
				holders.Add(-1)
				unlock()
			}
		})
	}
	all.Wait()
	if err := os.Remove(dir); err != nil {
		t.Error(err)
	}
}
