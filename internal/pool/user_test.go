package pool_test

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/pool"
)

var alice, bob = pool.User{Owner: "alice"}, pool.User{Owner: "bob"}

// requestOf asks for a user's connection to the server s. Its events have the user's name.
func (w *world) requestOf(u pool.User) *pool.Request[*conn] {
	r := w.request(u.Owner + u.Session)
	r.Server, r.User = "s", u
	return r
}

// visit makes one call, and returns what it was told.
func (w *world) visit(t *testing.T, r *pool.Request[*conn]) pool.Loss {
	t.Helper()
	lease, err := w.Acquire(t.Context(), r)
	if err != nil {
		t.Fatal(err)
	}
	defer lease.Release()
	return lease.Visit()
}

func TestAHeldChildIsNeitherIdleNorEvicted(t *testing.T) {
	inBubble(t, 1, func(t *testing.T, w *world) {
		release := w.Hold(alice)
		w.visit(t, w.requestOf(alice))
		time.Sleep(time.Hour)
		if err := <-w.queue(t.Context(), w.requestOf(bob)); !errors.Is(err, pool.ErrFull) {
			t.Errorf("got %v", err)
		}
		w.expect(t, "dial alice")
		release()
		w.expect(t, "close alice")
		if first, second := w.visit(t, w.requestOf(alice)), w.visit(t, w.requestOf(alice)); first != pool.Idled || second != pool.NoLoss {
			t.Errorf("got %v and then %v", first, second)
		}
	})
}

func TestASharedChildIsHeldByThoseWhoUsedIt(t *testing.T) {
	inBubble(t, 1, func(t *testing.T, w *world) {
		defer w.Hold(bob)()
		release := w.Hold(alice)
		r := w.requestOf(alice)
		r.Shared = true
		w.visit(t, r)
		time.Sleep(time.Hour)
		w.expect(t, "dial alice")
		release()
		w.expect(t, "close alice")
	})
}

func TestAnAttachedChildIsKept(t *testing.T) {
	inBubble(t, 1, func(t *testing.T, w *world) {
		w.Attach("a")
		w.take(t, "a").Release()
		time.Sleep(time.Hour)
		if err := <-w.queue(t.Context(), w.request("b")); !errors.Is(err, pool.ErrFull) {
			t.Errorf("got %v", err)
		}
		w.expect(t, "dial a")
	})
}

func TestAHeldChildThatHasDiedGivesWay(t *testing.T) {
	inBubble(t, 1, func(t *testing.T, w *world) {
		defer w.Hold(alice)()
		lease, _ := w.Acquire(t.Context(), w.requestOf(alice))
		lease.Visit()
		lease.Release()
		lease.Conn.dead.Store(true)
		w.visit(t, w.requestOf(bob))
		if loss := w.visit(t, w.requestOf(alice)); loss != pool.Failed {
			t.Errorf("got %v", loss)
		}
	})
}

func TestAnOwnerAtItsLimitMakesRoomAmongItsOwn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{Pool: pool.New[*conn](pool.Limits{Children: 3, ChildrenEach: 1, Idle: time.Hour})}
		defer w.Close()
		again := pool.User{Owner: "alice", Session: "2"}
		for _, u := range []pool.User{bob, alice, again} {
			w.visit(t, w.requestOf(u))
		}
		w.expect(t, "dial bob", "dial alice", "close alice", "dial alice2")
		defer w.Hold(again)()
		if err := <-w.queue(t.Context(), w.requestOf(alice)); !errors.Is(err, pool.ErrOwnerFull) {
			t.Errorf("got %v", err)
		}
	})
}

func TestUsersTakeTurnsAtAServersLimit(t *testing.T) {
	inBubble(t, 2, func(t *testing.T, w *world) {
		var order []string
		var callers sync.WaitGroup
		for _, u := range []pool.User{alice, alice, alice, alice, bob} {
			r := w.requestOf(u)
			r.MaxTotal = 1
			callers.Go(func() {
				lease, _ := w.Acquire(t.Context(), r)
				defer lease.Release()
				order = append(order, u.Owner)
				time.Sleep(time.Second)
			})
			synctest.Wait()
		}
		callers.Wait()
		if want := []string{"alice", "alice", "bob", "alice", "alice"}; !slices.Equal(order, want) {
			t.Errorf("got %q", order)
		}
	})
}

func TestUsersAreKeptApartWithinTheLimits(t *testing.T) {
	testdraw.Check(t, 300, func(r *rapid.T) {
		limits := pool.Limits{
			Children: rapid.IntRange(1, 5).Draw(r, "children"), ChildrenEach: rapid.IntRange(1, 3).Draw(r, "each"),
			Idle: time.Second,
		}
		total := rapid.IntRange(1, 4).Draw(r, "total")
		calls := rapid.SliceOfN(rapid.IntRange(0, 1<<16), 1, 40).Draw(r, "calls")
		synctest.Test(t, func(t *testing.T) {
			w := &world{Pool: pool.New[*conn](limits), startup: 300 * time.Millisecond, shutdown: 100 * time.Millisecond}
			var callers sync.WaitGroup
			for _, n := range calls {
				callers.Go(func() {
					time.Sleep(time.Duration(n%7) * 400 * time.Millisecond)
					u := pool.User{Owner: fmt.Sprint(n % 3), Session: fmt.Sprint(n % 4)}
					request := w.requestOf(u)
					request.MaxTotal = total
					release := w.Hold(u)
					defer release()
					lease, err := w.Acquire(t.Context(), request)
					if errors.Is(err, pool.ErrFull) || errors.Is(err, pool.ErrOwnerFull) {
						return
					}
					lease.Visit()
					time.Sleep(time.Duration(n%11) * 200 * time.Millisecond)
					if lease.Conn.key != u.Owner+u.Session || !lease.Conn.Alive() || w.Status("s").InFlight > total {
						t.Errorf("%v got the connection of %s, with %+v", u, lease.Conn.key, w.Status("s"))
					}
					lease.Release()
				})
			}
			callers.Wait()
			time.Sleep(time.Minute)
			w.mu.Lock()
			if w.peak > limits.Children || w.running > 0 {
				t.Errorf("%d children ran at once, and %d still do: %q", w.peak, w.running, w.events)
			}
			w.mu.Unlock()
			w.Close()
		})
	})
}
