package gateway

import (
	"errors"
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcpctl/mcpctl/mcpclient"
)

func TestAVisitHoldsItsServersWhileItsClientIsThere(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var events []string
		vs := &visits{
			most: 2, all: make(map[string]map[string]*visit),
			ended: func(v *visit) { events = append(events, "end "+v.caller.Load().Session) },
			hold: func(c mcpclient.Caller) func() {
				events = append(events, "hold "+c.Session)
				return func() { events = append(events, "release "+c.Session) }
			},
		}
		enter := func(session string, p presence) func() {
			_, leave, err := vs.enter(mcpclient.Caller{Name: "alice", Session: session}, nil, p)
			if err != nil {
				t.Fatal(err)
			}
			return leave
		}
		after := func(wait time.Duration, want string) {
			t.Helper()
			time.Sleep(wait)
			vs.sweep()
			if got := strings.Join(events, ", "); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
			events = nil
		}

		enter("a", passing)()
		after(0, "")
		enter("a", inSession)()
		after(linger-time.Second, "hold a")
		after(2*time.Second, "release a")

		closeStream := enter("a", listening)
		after(2*forgetAfter, "hold a")
		enter("a", inSession)()
		closeStream()
		after(time.Second, "release a")

		// The one that was left alone longest makes room, and one that is in use never does.
		enter("b", passing)()
		leaveC := enter("c", passing)
		after(0, "end a")
		leaveB := enter("b", passing)
		if _, _, err := vs.enter(mcpclient.Caller{Name: "alice", Session: "d"}, nil, passing); !errors.Is(err, errTooManySessions) {
			t.Errorf("got %v", err)
		}
		leaveB()
		after(forgetAfter+time.Second, "end b")
		leaveC()
		after(forgetAfter+time.Second, "end c")
		if len(vs.all) > 0 {
			t.Errorf("%v is left", vs.all)
		}
	})
}

func TestNoVisitCrowdsOutAnothersArtifacts(t *testing.T) {
	s, modest, greedy := newStore(), newVisit(mcpclient.Caller{}, nil), newVisit(mcpclient.Caller{}, nil)
	s.keep(modest, []artifact{{"first", []byte(`"kept"`)}})
	for i := range storeEntries + 1 {
		s.keep(greedy, []artifact{{fmt.Sprint(i), make([]byte, 1<<10)}})
	}
	s.keep(greedy, []artifact{{"huge", make([]byte, storeBytes-1<<20)}})
	if s.get(modest, "first") == nil || s.get(greedy, "huge") == nil || s.get(greedy, "5000") != nil || s.size > storeBytes {
		t.Errorf("the wrong values went; %d bytes are kept", s.size)
	}
	s.forget(greedy)
	if s.size != len(`"kept"`) || s.entries != 1 {
		t.Errorf("%d values of %d bytes are left", s.entries, s.size)
	}
}

func TestAnIdleStreamIsKeptAlive(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sent := httptest.NewRecorder()
		w := &responseWriter{ResponseWriter: sent}
		stop := w.keepAlive(t.Context())
		time.Sleep(keepAlive + time.Second) // the status is not known yet
		fmt.Fprint(w, "data: {}\n\n")
		time.Sleep(2 * keepAlive)
		stop()
		if got := sent.Body.String(); got != "data: {}\n\n:\n\n:\n\n" || !sent.Flushed {
			t.Errorf("got %q", got)
		}
	})
}
