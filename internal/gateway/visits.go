package gateway

import (
	"errors"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/mcpclient"
)

// DefaultMaxSessions is how many sessions one caller may have.
const DefaultMaxSessions = 256

const (
	// linger is how long a session with nothing open keeps its servers. Many clients never say that they have left.
	linger = 10 * time.Minute
	// forgetAfter is how long a visit with nothing open lasts.
	forgetAfter = 24 * time.Hour
)

var errTooManySessions = errors.New("this caller has as many sessions in use as --max-sessions allows; close one")

// A presence is a way in which a client is using its visit.
type presence int

const (
	passing   presence = iota // with a request outside any session, which says nothing of a next one
	inSession                 // with a request in a session
	listening                 // with a stream that lasts as long as the client does
)

// visits keeps the visits over HTTP, and has their servers held for as long as their clients are there.
type visits struct {
	most    int // for each caller
	hold    func(mcpclient.Caller) (release func())
	ended   func(*visit)
	closing sync.WaitGroup

	mu  sync.Mutex
	all map[string]map[string]*visit // by the caller's name, then by its session
}

// enter returns the visit of a caller, and starts one if need be. session is nil for a client that has none.
func (vs *visits) enter(caller mcpclient.Caller, session *mcp.ServerSession, p presence) (*visit, func(), error) {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	v := vs.all[caller.Name][caller.Session]
	if v == nil {
		if err := vs.makeRoom(caller.Name); err != nil {
			return nil, nil, err
		}
		v = newVisit(caller, session)
		if vs.all[caller.Name] == nil {
			vs.all[caller.Name] = make(map[string]*visit)
		}
		vs.all[caller.Name][caller.Session] = v
	}
	return v, vs.use(v, p), nil
}

// resume returns a session of a caller, or nil.
func (vs *visits) resume(caller mcpclient.Caller, session string, p presence) (v *visit, leave func()) {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	v = vs.all[caller.Name][session]
	if v == nil || v.session == nil {
		return nil, nil
	}
	// Its groups and address are those of now.
	caller.Session = session
	caller.Client = v.caller.Load().Client
	v.caller.Store(&caller)
	return v, vs.use(v, p)
}

// find returns nil for a visit that has ended.
func (vs *visits) find(name, session string) *visit {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	return vs.all[name][session]
}

// end ends a visit: its calls, its connections and its session.
func (vs *visits) end(v *visit) {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	vs.remove(v)
}

// sweep lets go of the servers of clients that have gone quiet, and in the end of their visits.
func (vs *visits) sweep() {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	for _, own := range vs.all {
		for _, v := range own {
			vs.settle(v)
			if v.open == 0 && time.Since(v.lastUsed) > forgetAfter {
				vs.remove(v)
			}
		}
	}
}

// close ends every visit, and waits for their sessions.
func (vs *visits) close() {
	vs.mu.Lock()
	for _, own := range vs.all {
		for _, v := range own {
			vs.remove(v)
		}
	}
	vs.mu.Unlock()
	vs.closing.Wait()
}

// count returns how many callers and visits there are.
func (vs *visits) count() (callers, visits int) {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	for _, own := range vs.all {
		visits += len(own)
	}
	return len(vs.all), visits
}

// use counts a request or a stream until leave is called. Like all below, it is called with the mutex held.
func (vs *visits) use(v *visit, p presence) (leave func()) {
	holding := 1
	if p == passing {
		holding = 0
	}
	v.open++
	v.holding += holding
	vs.settle(v)
	return func() {
		vs.mu.Lock()
		defer vs.mu.Unlock()
		v.open--
		v.holding -= holding
		v.lastUsed = time.Now()
		switch p {
		case inSession:
			v.heldUntil = v.lastUsed.Add(linger)
		case listening:
			v.heldUntil = time.Time{} // a client that has closed its stream has most likely left
		}
		vs.settle(v)
	}
}

// settle takes or releases the hold on a visit's servers.
func (vs *visits) settle(v *visit) {
	live := v.life.Err() == nil && (v.holding > 0 || time.Now().Before(v.heldUntil))
	switch {
	case live && v.release == nil:
		v.release = vs.hold(*v.caller.Load())
	case !live && v.release != nil:
		v.release()
		v.release = nil
	}
}

// makeRoom ends, if a caller has all the visits that it may, the one that it has left alone longest.
func (vs *visits) makeRoom(name string) error {
	if len(vs.all[name]) < vs.most {
		return nil
	}
	var oldest *visit
	for _, v := range vs.all[name] {
		if v.open == 0 && (oldest == nil || v.lastUsed.Before(oldest.lastUsed)) {
			oldest = v
		}
	}
	if oldest == nil {
		return errTooManySessions
	}
	vs.remove(oldest)
	return nil
}

func (vs *visits) remove(v *visit) {
	if v.life.Err() != nil {
		return
	}
	caller := v.caller.Load()
	delete(vs.all[caller.Name], caller.Session)
	if len(vs.all[caller.Name]) == 0 {
		delete(vs.all, caller.Name)
	}
	v.cancel()
	vs.ended(v)
	vs.settle(v)
	if v.session != nil {
		vs.closing.Add(1)
		rescue.Then(v.session.Close, func(error) { vs.closing.Done() }) // it waits for the calls to notice
	}
}
