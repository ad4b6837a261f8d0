// Package edits finds how one sequence of strings becomes another, in time that is linear in their length.
package edits

import "slices"

// An Edit replaces old[Start:End] with now[NewStart:NewEnd].
type Edit struct {
	Start, End       int
	NewStart, NewEnd int
}

// reach is how many insertions and deletions one search takes in. Its cost is the square of this.
const reach = 200

// Between returns the edits that make now of old, in order. They are the fewest possible
// unless there are more than a search takes in; the next one then starts from the furthest point found.
func Between(old, now []string) []Edit {
	s := searcher{old: old, now: now}
	var at point
	for at.x < len(old) && at.y < len(now) {
		at = s.advance(at)
	}
	s.record(at, point{len(old), len(now)})
	return s.edits
}

// A point lies after x strings of old and y of now.
type point struct{ x, y int }

// A trail is a point, with the one that an insertion or deletion before it started from.
type trail struct {
	point
	previous int // an index into the trails, or -1
	inserts  bool
}

type searcher struct {
	old, now []string
	edits    []Edit
	trails   []trail
}

// advance is Myers's search. It records the edits on the way to the furthest point, and returns that.
func (s *searcher) advance(from point) point {
	end := point{len(s.old), len(s.now)}
	s.trails = append(s.trails[:0], trail{point: s.slide(from), previous: -1})
	best := 0
	// Round d has a trail for each of d+1 diagonals, which follow those of the round before.
	for d := 1; d <= reach && s.trails[best].point != end; d++ {
		round := len(s.trails) - d
		for i := 0; i <= d; i++ {
			next := trail{previous: round + i}
			next.inserts = i == 0 || i < d && s.trails[round+i-1].x < s.trails[round+i].x
			if next.inserts {
				next.point = point{s.trails[next.previous].x, s.trails[next.previous].y + 1}
			} else {
				next.previous--
				next.point = point{s.trails[next.previous].x + 1, s.trails[next.previous].y}
			}
			next.point = s.slide(next.point)
			s.trails = append(s.trails, next)
			if next.x <= end.x && next.y <= end.y && next.x+next.y > s.trails[best].x+s.trails[best].y {
				best = len(s.trails) - 1
			}
		}
	}

	var steps []trail
	for t := s.trails[best]; t.previous >= 0; t = s.trails[t.previous] {
		steps = append(steps, t)
	}
	for _, t := range slices.Backward(steps) {
		start := s.trails[t.previous].point
		if t.inserts {
			s.record(start, point{start.x, start.y + 1})
		} else {
			s.record(start, point{start.x + 1, start.y})
		}
	}
	return s.trails[best].point
}

// slide passes over the strings that both sequences have next.
func (s *searcher) slide(p point) point {
	for p.x < len(s.old) && p.y < len(s.now) && s.old[p.x] == s.now[p.y] {
		p = point{p.x + 1, p.y + 1}
	}
	return p
}

// record adds the edit between two points, as part of the last one if they touch.
func (s *searcher) record(from, to point) {
	last := len(s.edits) - 1
	switch {
	case from == to:
	case last >= 0 && from == point{s.edits[last].End, s.edits[last].NewEnd}:
		s.edits[last].End = to.x
		s.edits[last].NewEnd = to.y
	default:
		s.edits = append(s.edits, Edit{from.x, to.x, from.y, to.y})
	}
}
