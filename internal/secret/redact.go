// Package secret keeps credentials out of output: it replaces the values that
// are known, and recognises text that looks like one.
package secret

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
)

// A Redactor replaces secret values by their references.
// The zero value knows none. It is safe for concurrent use.
type Redactor struct {
	mu    sync.RWMutex
	known []*known // longest first, so that one secret inside another leaves nothing behind
	added map[string]int
}

// mostPerReference keeps the tokens that a long connection has outlived from piling up.
const mostPerReference = 32

// Add makes r replace value, and its usual encodings, by reference.
func (r *Redactor) Add(value, reference string) {
	value = strings.TrimSpace(value)
	r.add(value, reference, distinctive(value))
	// A server may echo only the token of "Bearer TOKEN", or the password of a URL.
	if strings.ContainsAny(value, " :=") {
		for _, span := range Find("", value) {
			r.add(value[span.Start:span.End], reference, distinctive(value[span.Start:span.End]))
		}
	}
}

func distinctive(value string) bool {
	n := utf8.RuneCountInString(value)
	return n >= 16 || n >= 8 && strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) })
}

// Suspect is [Redactor.Add] for what only looks like a secret. Catalogs and results keep it.
func (r *Redactor) Suspect(value string) { r.add(value, Masked, false) }

func (r *Redactor) add(value, reference string, distinctive bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.added == nil {
		r.added = make(map[string]int)
	}
	if value != "" && !slices.ContainsFunc(r.known, func(k *known) bool { return k.value == value }) {
		k := newKnown(value, reference, distinctive)
		r.added[reference]++
		k.number = r.added[reference]
		r.known = append(slices.DeleteFunc(slices.Clone(r.known), func(old *known) bool {
			return old.reference == reference && old.number <= k.number-mostPerReference
		}), k)
		slices.SortStableFunc(r.known, func(a, b *known) int { return len(b.value) - len(a.value) })
	}
}

func (r *Redactor) all() []*known {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.known
}

// Text replaces every secret in s, which is bound for an error or a log.
func (r *Redactor) Text(s string) string {
	for _, k := range r.all() {
		s = k.replace(s)
	}
	return s
}

// Quote makes a peer's words fit for one line of an error. Secrets go first:
// escaping or cutting would disguise them.
func (r *Redactor) Quote(text string) string {
	const longest = 1000
	if text = strings.TrimSpace(r.Text(text)); len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "…"
	}
	return hidden.Escape(text)
}

// Within reports whether a JSON text holds any secret, in a string or in a number.
func (r *Redactor) Within(text []byte) bool {
	_, inString := exact.ReplaceStrings(text, r.Text)
	return inString || r.Text(string(text)) != string(text)
}

// Tail is [Redactor.Text] for the end of a longer text. It drops the start,
// where a secret may have been cut in two.
func (r *Redactor) Tail(s string) string {
	const longestEscape = len(`\\u0000`)
	if s = r.Text(s); len(r.all()) > 0 {
		return s[min(len(s), longestEscape*len(r.all()[0].value)):]
	}
	return s
}

// JSON replaces secrets in a catalog or a result. A value that could be an ordinary
// word is left: replacing "postgres" would invent drift, and give the secret away.
func (r *Redactor) JSON(text []byte) (out []byte, changed bool) {
	for _, k := range r.all() {
		if !k.distinctive {
			continue
		}
		var found bool
		text, found = exact.ReplaceStrings(text, k.replace)
		// Digits that are still there are in a number.
		if strings.Trim(k.value, "0123456789") == "" && bytes.Contains(text, []byte(k.value)) {
			number := regexp.MustCompile(`[-+.\deE]*` + k.value + `[-+.\deE]*`)
			text, found = number.ReplaceAllLiteral(text, exact.AppendQuote(nil, k.reference)), true
		}
		changed = changed || found
	}
	return text, changed
}

// Error returns err with the secrets in its message replaced.
func (r *Redactor) Error(err error) error {
	if err == nil {
		return nil
	}
	return &redactedError{r.Text(err.Error()), err}
}

type redactedError struct {
	message string
	cause   error
}

func (e *redactedError) Error() string { return e.message }
func (e *redactedError) Unwrap() error { return e.cause }
