package plan

import (
	"maps"
	"slices"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/address"
	"github.com/mcpctl/mcpctl/internal/text/suggest"
	"github.com/mcpctl/mcpctl/state"
)

// Moves is what the moved blocks of a configuration do to one lock.
type Moves struct {
	// Renamed maps each locked address that moves to its new one.
	Renamed map[string]string `json:"renamed,omitempty"`
	// Deferred has both addresses of each server whose move the targets leave out. They must stay as they are locked.
	Deferred []string `json:"deferred,omitempty"`
	// Unmatched has a finding for each block that should move something and cannot.
	Unmatched []Finding `json:"unmatched,omitempty"`
	// Spent has one for each block whose work is done.
	Spent []Finding `json:"spent,omitempty"`
}

// FindMoves works out which locked servers get new addresses. A server never moves onto another.
func FindMoves(config *state.Config, lock *state.Lock, targets Targets) (m Moves) {
	if len(config.Moved) == 0 {
		return m
	}
	used := make(map[string]bool) // blocks, by their from
	taken := make(map[string]bool)
	for _, from := range lock.Addresses() {
		to, blocks := config.Moved.Follow(from)
		if config.Servers[from] != nil || config.Servers[to] == nil {
			continue
		}
		for _, block := range blocks {
			used[block] = true
		}
		excluded, _ := about(targets.Exclude, from)
		switch {
		case excluded || !targets.Selects(to):
			m.Deferred = append(m.Deferred, from, to)
		case lock.Servers[to] != nil || taken[to]:
			m.Unmatched = append(m.Unmatched, unmatchedMove.about(to, state.KindServer, "",
				"%s cannot move here, because another locked server has this address, so it is destroyed.", from))
		default:
			if m.Renamed == nil {
				m.Renamed = make(map[string]string)
			}
			m.Renamed[from] = to
			taken[to] = true
		}
	}
	m.explainIdle(config, lock, targets, used)
	return m
}

// explainIdle says of each block that is not used why it moves nothing.
func (m *Moves) explainIdle(config *state.Config, lock *state.Lock, targets Targets, used map[string]bool) {
	locked := make(map[string]bool) // addresses, and the servers that they are instances of
	undeclared := make(map[string]bool)
	for addr := range lock.Servers {
		for _, name := range []string{addr, address.Server(addr)} {
			locked[name] = true
			if config.Servers[addr] == nil {
				undeclared[name] = true
			}
		}
	}
	for _, from := range slices.Sorted(maps.Keys(config.Moved)) {
		to, _ := config.Moved.Follow(from)
		finding := func(format string, args ...any) Finding {
			return unmatchedMove.about(to, state.KindServer, "", "The moved block from %q "+format,
				append([]any{from}, args...)...)
		}
		switch {
		case used[from] || !targets.Selects(to):
		case undeclared[from]:
			m.Unmatched = append(m.Unmatched, finding("moves nothing: no declared server matches its new address."))
		case locked[to]:
			m.Spent = append(m.Spent, finding("has nothing left to move, and can be removed."))
		default:
			hint := suggest.Hint(from, maps.Keys(undeclared))
			m.Unmatched = append(m.Unmatched, finding("moves nothing: the lock has no such server.%s", hint))
		}
	}
}

// Apply returns a lock with its servers at their new addresses.
func (m Moves) Apply(lock *state.Lock) *state.Lock { return renamed(lock, m.Renamed) }

// Undo is the inverse of [Moves.Apply].
func (m Moves) Undo(lock *state.Lock) *state.Lock {
	back := make(map[string]string, len(m.Renamed))
	for from, to := range m.Renamed {
		back[to] = from
	}
	return renamed(lock, back)
}

func renamed(lock *state.Lock, addresses map[string]string) *state.Lock {
	if len(addresses) == 0 {
		return lock
	}
	next := &state.Lock{Servers: make(map[string]*state.Server, len(lock.Servers))}
	for addr, s := range lock.Servers {
		if to, moves := addresses[addr]; moves {
			addr = to
		}
		next.Servers[addr] = s
	}
	return next
}

// AddMoves adds the moves that were made in the lock that p starts from.
func (p *Plan) AddMoves(m Moves) {
	p.Standing = append(p.Standing, m.Spent...)
	if len(m.Renamed)+len(m.Unmatched) == 0 {
		return
	}
	for _, from := range slices.Sorted(maps.Keys(m.Renamed)) {
		to := m.Renamed[from]
		p.Changes = append(p.Changes, Change{
			Server: to, Kind: state.KindServer, Action: Update, RenamedFrom: from, Blocking: true,
			Details: []Detail{serverMoved.detail("", exact.String(from), exact.String(to))},
		})
		h := newHighlighter(to, state.KindServer, "", true)
		h.add(Breaks, "", "has moved from "+from).rank = breaksEveryCall
		p.Highlights = append(p.Highlights, h.all...)
	}
	p.Findings = append(p.Findings, m.Unmatched...)
	p.rank()
}
