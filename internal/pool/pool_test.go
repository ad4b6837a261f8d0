package pool_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"pgregory.net/rapid"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/pool"
)

// A world is a pool of fake children, with a record of what happened to them.
type world struct {
	*pool.Pool[*conn]
	startup, shutdown time.Duration
	refusal           error

	mu            sync.Mutex
	events        []string
	running, peak int
}

type conn struct {
	world *world
	key   string
	dead  atomic.Bool
}

func (c *conn) Alive() bool { return !c.dead.Load() }

func (c *conn) Close() {
	c.dead.Store(true)
	time.Sleep(c.world.shutdown)
	c.world.record("close "+c.key, -1)
}

func newWorld(children int) *world {
	return &world{Pool: pool.New[*conn](pool.Limits{Children: children, Idle: time.Minute})}
}

// inBubble runs a test on a fake clock. The bubble fails it if a goroutine outlives the pool.
func inBubble(t *testing.T, children int, test func(*testing.T, *world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(children)
		defer w.Close()
		test(t, w)
	})
}

func (w *world) record(event string, change int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.events = append(w.events, event)
	w.running += change
	w.peak = max(w.peak, w.running)
}

func (w *world) request(key string) *pool.Request[*conn] {
	return &pool.Request[*conn]{Server: key, Child: true, MaxCalls: 2, Dial: func(ctx context.Context) (*conn, error) {
		w.record("dial "+key, +1)
		err := w.refusal
		select {
		case <-time.After(w.startup):
		case <-ctx.Done():
			err = ctx.Err()
		}
		if err != nil {
			w.record("fail "+key, -1)
			return nil, err
		}
		return &conn{world: w, key: key}, nil
	}}
}

func (w *world) take(t *testing.T, key string) *pool.Lease[*conn] {
	t.Helper()
	lease, err := w.Acquire(t.Context(), w.request(key))
	if err != nil {
		t.Fatal(err)
	}
	return lease
}

// queue makes a call that waits, and yields its error once it has had its turn.
func (w *world) queue(ctx context.Context, r *pool.Request[*conn]) <-chan error {
	done := make(chan error, 1)
	go func() {
		lease, err := w.Acquire(ctx, r)
		if err == nil {
			lease.Release()
		}
		done <- err
	}()
	synctest.Wait()
	return done
}

func (w *world) expect(t *testing.T, want ...string) {
	t.Helper()
	synctest.Wait()
	w.mu.Lock()
	defer w.mu.Unlock()
	if !slices.Equal(w.events, want) {
		t.Errorf("got %q, want %q", w.events, want)
	}
	w.events = nil
}

func TestADialOutlivesItsCallers(t *testing.T) {
	inBubble(t, 1, func(t *testing.T, w *world) {
		w.startup = 2500 * time.Millisecond
		for _, want := range []error{context.DeadlineExceeded, context.DeadlineExceeded, nil} {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			if err := <-w.queue(ctx, w.request("a")); !errors.Is(err, want) {
				t.Errorf("got %v, want %v", err, want)
			}
			cancel()
		}
		w.expect(t, "dial a")
	})
}

func TestCallsTakeTurnsInOrder(t *testing.T) {
	inBubble(t, 1, func(t *testing.T, w *world) {
		first, second := w.take(t, "a"), w.take(t, "a")
		defer second.Release()
		var order []int
		for i := range 5 {
			go func() {
				lease := w.take(t, "a")
				order = append(order, i)
				lease.Release()
			}()
			synctest.Wait()
		}
		if status := w.Status("a"); status.InFlight != 2 || status.Waiting != 5 {
			t.Errorf("got %+v", status)
		}
		first.Release()
		synctest.Wait()
		if !slices.Equal(order, []int{0, 1, 2, 3, 4}) {
			t.Error(order)
		}
	})
}

func TestWaitingCallsAreBounded(t *testing.T) {
	inBubble(t, 1, func(t *testing.T, w *world) {
		w.startup = time.Hour
		r := w.request("a")
		for range pool.MaxWaiting {
			go func() { _, _ = w.Acquire(t.Context(), r) }()
		}
		synctest.Wait()
		if err := <-w.queue(t.Context(), r); !errors.Is(err, pool.ErrCrowded) {
			t.Error(err)
		}
	})
}

func TestTheLongestIdleChildMakesRoom(t *testing.T) {
	inBubble(t, 3, func(t *testing.T, w *world) {
		defer w.take(t, "busy").Release()
		for _, key := range []string{"b", "c", "b", "d"} {
			time.Sleep(time.Millisecond)
			w.take(t, key).Release()
		}
		w.expect(t, "dial busy", "dial b", "dial c", "close c", "dial d")
	})
}

// No call ends here before patience does, so only its timer can retire the busy child.
func TestABusyChildGivesWayAfterASecond(t *testing.T) {
	inBubble(t, 1, func(t *testing.T, w *world) {
		long := w.take(t, "a")
		other := w.queue(t.Context(), w.request("b"))
		time.Sleep(2 * time.Second)
		next := w.queue(t.Context(), w.request("a"))
		w.expect(t, "dial a")

		long.Release()
		if err := errors.Join(<-other, <-next); err != nil {
			t.Error(err)
		}
		w.expect(t, "close a", "dial b", "close b", "dial a")
	})
}

func TestAnIdleOrDeadConnectionIsReplaced(t *testing.T) {
	inBubble(t, 1, func(t *testing.T, w *world) {
		lease := w.take(t, "a")
		time.Sleep(2 * time.Minute)
		lease.Release()
		time.Sleep(59 * time.Second)
		w.expect(t, "dial a")
		time.Sleep(time.Second)
		w.expect(t, "close a")

		lease = w.take(t, "a")
		lease.Release()
		lease.Conn.dead.Store(true)
		w.take(t, "a").Discard()
		w.expect(t, "dial a", "close a", "dial a", "close a")
	})
}

func TestAChildStartsOnlyOnceTheLastHasExited(t *testing.T) {
	inBubble(t, 2, func(t *testing.T, w *world) {
		w.shutdown = 5 * time.Second
		w.take(t, "a").Discard()
		w.take(t, "a").Release()
		w.expect(t, "dial a", "close a", "dial a")
	})
}

func TestAFailedDialBacksOff(t *testing.T) {
	inBubble(t, 1, func(t *testing.T, w *world) {
		w.refusal = errors.New("refused")
		for _, backoff := range []time.Duration{time.Second, 2 * time.Second, 4 * time.Second} {
			for range 2 {
				if err := <-w.queue(t.Context(), w.request("a")); !errors.Is(err, w.refusal) {
					t.Error(err)
				}
				time.Sleep(backoff / 2)
			}
			w.expect(t, "dial a", "fail a")
		}
		w.refusal = nil
		w.take(t, "a").Release()
		if status := w.Status("a"); status.Failures != 0 || status.Connections != 1 {
			t.Errorf("got %+v", status)
		}
	})
}

func TestNothingIsDialledForAWithdrawnRequest(t *testing.T) {
	inBubble(t, 1, func(t *testing.T, w *world) {
		busy := w.take(t, "a")
		withdrawn, r := make(chan struct{}), w.request("b")
		r.Withdrawn = withdrawn
		waiting := w.queue(t.Context(), r)
		close(withdrawn)
		busy.Release()
		for _, err := range []error{<-waiting, <-w.queue(t.Context(), r)} {
			if !errors.Is(err, pool.ErrWithdrawn) {
				t.Error(err)
			}
		}
		w.expect(t, "dial a")
	})
}

func TestARetiredConnectionFinishesItsCalls(t *testing.T) {
	inBubble(t, 2, func(t *testing.T, w *world) {
		running := w.take(t, "a")
		w.take(t, "kept").Release()
		w.Retain(func(key, _ string) bool { return key == "kept" })
		w.expect(t, "dial a", "dial kept")
		running.Release()
		w.expect(t, "close a")
	})
}

func TestCloseEndsDialsCallsAndWaiters(t *testing.T) {
	inBubble(t, 2, func(t *testing.T, w *world) {
		running := w.take(t, "a")
		w.startup = time.Hour
		dialling, crowded := w.queue(t.Context(), w.request("b")), w.queue(t.Context(), w.request("c"))
		w.Close()
		running.Release()
		if !errors.Is(<-dialling, pool.ErrClosed) || !errors.Is(<-crowded, pool.ErrClosed) || w.running != 0 {
			t.Errorf("%d are running after %q", w.running, w.events)
		}
	})
}

func TestAConnectionDoesNotKeepItsRequest(t *testing.T) {
	w := newWorld(1)
	defer w.Close()
	lock, r := new([1 << 20]byte), w.request("a")
	kept, dial := weak.Make(lock), r.Dial
	r.Dial = func(ctx context.Context) (*conn, error) {
		runtime.KeepAlive(lock)
		return dial(ctx)
	}
	lease, _ := w.Acquire(t.Context(), r)
	defer lease.Release()
	runtime.GC()
	if kept.Value() != nil {
		t.Error("what the request refers to is still in memory")
	}
}

func TestEveryCallIsServedWithinTheLimits(t *testing.T) {
	testdraw.Check(t, 200, func(r *rapid.T) {
		children := rapid.IntRange(1, 3).Draw(r, "children")
		calls := rapid.SliceOfN(rapid.IntRange(0, 1<<16), 1, 40).Draw(r, "calls")
		inBubble(t, children, func(t *testing.T, w *world) {
			w.startup = 300 * time.Millisecond
			var callers sync.WaitGroup
			for _, n := range calls {
				callers.Go(func() {
					time.Sleep(time.Duration(n%7) * 400 * time.Millisecond)
					key := fmt.Sprint(n % 5)
					lease := w.take(t, key)
					defer lease.Release()
					time.Sleep(time.Duration(n%11) * 200 * time.Millisecond)
					if lease.Conn.key != key || !lease.Conn.Alive() || w.Status(key).InFlight > 2 {
						t.Errorf("a call to %s had %+v", key, w.Status(key))
					}
				})
			}
			callers.Wait()
			w.Close()
			if w.peak > children {
				t.Errorf("%d children ran at once: %q", w.peak, w.events)
			}
		})
	})
}

func BenchmarkGrowth(b *testing.B) {
	for _, scale := range []int{1, 10} {
		b.Run(fmt.Sprint("waiting-calls/x", scale), func(b *testing.B) {
			w := newWorld(1)
			defer w.Close()
			r := w.request("a")
			r.MaxCalls = 1
			for b.Loop() {
				first, _ := w.Acquire(b.Context(), r)
				var callers sync.WaitGroup
				for range 1000 * scale {
					callers.Go(func() {
						lease, _ := w.Acquire(b.Context(), r)
						lease.Release()
					})
				}
				for w.Status("a").Waiting < 1000*scale {
					runtime.Gosched()
				}
				first.Release()
				callers.Wait()
			}
		})
	}
}
