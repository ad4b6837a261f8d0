package gateway

import (
	"bytes"
	"sync"
)

const (
	storeBytes   = 64 << 20
	storeEntries = 10_000
)

// A store keeps the large values that were taken out of results, each for the visit that got the result.
// When it is full, the visit that has the most gives up its oldest, so that none crowds out the others.
type store struct {
	mu            sync.Mutex
	shelves       map[*visit]*shelf
	size, entries int
}

// A shelf has the artifacts of one visit.
type shelf struct {
	values map[string][]byte // by reference
	order  []string          // the references, oldest first
	size   int               // of all values, in bytes
}

// An artifact is a value that was taken out of a result, and what stands for it there.
type artifact struct {
	reference string
	value     []byte
}

func newStore() *store { return &store{shelves: make(map[*visit]*shelf)} }

func (s *store) keep(v *visit, artifacts []artifact) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(artifacts) == 0 || v.life.Err() != nil {
		return
	}
	if s.shelves[v] == nil {
		s.shelves[v] = &shelf{values: make(map[string][]byte)}
	}
	own := s.shelves[v]
	for _, a := range artifacts {
		own.values[a.reference] = bytes.Clone(a.value) // a piece would keep its whole result alive
		own.order = append(own.order, a.reference)
		own.size += len(a.value)
		s.size += len(a.value)
		s.entries++
		for s.size > storeBytes {
			s.dropOldest(func(sh *shelf) int { return sh.size })
		}
		for s.entries > storeEntries {
			s.dropOldest(func(sh *shelf) int { return len(sh.order) })
		}
	}
}

// dropOldest takes one value from the shelf that has the greatest measure.
func (s *store) dropOldest(measure func(*shelf) int) {
	var fullest *shelf
	for _, sh := range s.shelves {
		if fullest == nil || measure(sh) > measure(fullest) {
			fullest = sh
		}
	}
	oldest := fullest.order[0]
	fullest.order = fullest.order[1:]
	fullest.size -= len(fullest.values[oldest])
	s.size -= len(fullest.values[oldest])
	s.entries--
	delete(fullest.values, oldest)
}

// get returns nil for a reference that is not the visit's.
func (s *store) get(v *visit, reference string) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	if own := s.shelves[v]; own != nil {
		return own.values[reference]
	}
	return nil
}

func (s *store) forget(v *visit) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if own := s.shelves[v]; own != nil {
		s.size -= own.size
		s.entries -= len(own.order)
		delete(s.shelves, v)
	}
}
