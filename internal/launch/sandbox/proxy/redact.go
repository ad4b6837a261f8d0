package proxy

import (
	"bytes"
	"cmp"
	"net/http"
	"slices"
	"strings"
)

// A redactor replaces secrets in what comes back.
type redactor struct {
	from, to [][]byte // longest first, so that one secret inside another leaves nothing behind
}

func newRedactor(replacements []replacement) *redactor {
	slices.SortStableFunc(replacements, func(a, b replacement) int {
		return cmp.Or(len(b.from)-len(a.from), strings.Compare(a.from, b.from))
	})
	r := new(redactor)
	for _, each := range slices.CompactFunc(replacements, func(a, b replacement) bool { return a.from == b.from }) {
		r.from, r.to = append(r.from, []byte(each.from)), append(r.to, []byte(each.to))
	}
	return r
}

// keepsLength reports whether redacting leaves every text as long as it was.
func (r *redactor) keepsLength() bool {
	return slices.EqualFunc(r.from, r.to, func(from, to []byte) bool { return len(from) == len(to) })
}

// header redacts in place. A name's case is not kept, so a field with a secret in its name is dropped.
func (r *redactor) header(header http.Header) {
	for name, values := range header {
		lower := bytes.ToLower([]byte(name))
		if slices.ContainsFunc(r.from, func(from []byte) bool { return bytes.Contains(lower, bytes.ToLower(from)) }) {
			delete(header, name)
		}
		for i, value := range values {
			values[i] = string(r.whole([]byte(value)))
		}
	}
}

func (r *redactor) whole(text []byte) []byte {
	out, _ := r.scan(nil, text, true)
	return out
}

// scan appends text to out, redacted. Unless text is the last, it leaves
// as rest any end of it that more text could make into a secret.
func (r *redactor) scan(out, text []byte, last bool) (redacted, rest []byte) {
	// next remembers where each secret is, so that many matches do not make the search quadratic.
	next := make([]int, len(r.from))
	for i := range next {
		next[i] = -1
	}
	done, undecided := 0, -1
	for {
		if undecided < done {
			undecided = len(text)
			if !last {
				undecided = done + r.undecided(text[done:])
			}
		}
		at, which := len(text), 0
		for i, from := range r.from {
			if next[i] < done {
				next[i] = indexFrom(text, from, done)
			}
			if next[i] < at {
				at, which = next[i], i
			}
		}
		if at >= undecided {
			return append(out, text[done:undecided]...), text[undecided:]
		}
		out = append(append(out, text[done:at]...), r.to[which]...)
		done = at + len(r.from[which])
	}
}

// undecided returns where the longest end of text begins that may be the start of a secret, or else its length.
func (r *redactor) undecided(text []byte) int {
	for at := max(0, len(text)-len(r.from[0])+1); at < len(text); at++ {
		for i, from := range r.from {
			if mayStart(text[at:], from, r.to[i]) {
				return at
			}
		}
	}
	return len(text)
}

// mayStart compares end with only as much of a secret as its placeholder shares, and takes any token's characters
// for the rest. The server sees what is held back, so an exact answer would let it guess the secret byte by byte.
func mayStart(end, secret, placeholder []byte) bool {
	if len(end) >= len(secret) {
		return false
	}
	shared := true
	for i, b := range end {
		shared = shared && i < len(placeholder) && secret[i] == placeholder[i]
		if shared && b != secret[i] || !inToken(b) && bytes.IndexByte(secret, b) < 0 {
			return false
		}
	}
	return true
}

func inToken(b byte) bool {
	return 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9' || strings.IndexByte("-_.+/=%", b) >= 0
}

// indexFrom returns the first place of part at or after start, or else the length of text.
func indexFrom(text, part []byte, start int) int {
	if i := bytes.Index(text[start:], part); i >= 0 {
		return start + i
	}
	return len(text)
}

// A sieve redacts one text that comes in pieces. It holds back only what may be the start of a secret.
type sieve struct {
	*redactor
	held, out []byte
}

// pass returns what can be sent on after piece. That is valid until the next call.
func (s *sieve) pass(piece []byte, last bool) []byte {
	s.held = append(s.held, piece...)
	out, rest := s.scan(s.out[:0], s.held, last)
	s.out, s.held = out, append(s.held[:0], rest...)
	return out
}
