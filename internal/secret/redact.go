// Package secret keeps credentials out of output: it replaces the values that
// are known, and recognises text that looks like one.
package secret

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/internal/text/prose"
)

// A Redactor replaces secret values by their references.
// The zero value knows none. It is safe for concurrent use.
type Redactor struct {
	mu          sync.RWMutex
	known       []*known       // longest first, so that one secret inside another leaves nothing behind
	generations map[string]int // how many credentials each reference has had
}

// mostPerReference keeps the tokens that a long connection has outlived from piling up.
const mostPerReference = 32

// Add makes r replace value by reference, along with the secrets inside it,
// such as the password of a URL, and the usual encodings of each.
func (r *Redactor) Add(value, reference string) {
	r.add(partsOf(strings.TrimSpace(value)), reference)
}

// Suspect is [Redactor.Add] for what only looks like a secret. Catalogs and results keep it.
func (r *Redactor) Suspect(value string) { r.add([]part{{text: value}}, Masked) }

func (r *Redactor) add(parts []part, reference string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	generation := r.generations[reference] + 1
	all := slices.Clone(r.known) // readers keep the old slice without the lock
	for _, p := range parts {
		isKnown := slices.ContainsFunc(all, func(k *known) bool {
			return k.value == p.text && (k.distinctive || !p.distinctive)
		})
		if p.text != "" && !isKnown {
			all = append(all, newKnown(p, reference, generation))
		}
	}
	if len(all) == len(r.known) {
		return
	}

	all = slices.DeleteFunc(all, func(k *known) bool {
		return k.reference == reference && k.generation <= generation-mostPerReference
	})
	slices.SortStableFunc(all, func(a, b *known) int { return len(b.value) - len(a.value) })
	r.known = all
	if r.generations == nil {
		r.generations = make(map[string]int)
	}
	r.generations[reference] = generation
}

func (r *Redactor) all() []*known {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.known
}

// Text replaces every secret in s, which is bound for an error or a log.
func (r *Redactor) Text(s string) string { return replaceAll(s, r.all()) }

func replaceAll(s string, secrets []*known) string {
	for _, k := range secrets {
		s = k.replace(s)
	}
	return s
}

// Quote makes a peer's words fit for one line of an error. Secrets go first:
// escaping or cutting would disguise them.
func (r *Redactor) Quote(text string) string {
	const longest = 1000
	return hidden.Escape(prose.Clip(strings.TrimSpace(r.Text(text)), longest))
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
	s = r.Text(s)
	all := r.all()
	if len(all) == 0 {
		return s
	}
	return s[min(len(s), longestEscape*len(all[0].value)):]
}

// JSON replaces secrets in a catalog or a result. A value that could be an ordinary
// word is left: replacing "postgres" would invent drift, and give the secret away.
func (r *Redactor) JSON(text []byte) (out []byte, changed bool) {
	distinctive := slices.DeleteFunc(slices.Clone(r.all()), func(k *known) bool { return !k.distinctive })
	if len(distinctive) == 0 {
		return text, false
	}
	text, changed = exact.ReplaceStrings(text, func(s string) string { return replaceAll(s, distinctive) })
	for _, k := range distinctive {
		// Digits that are still there are in a number.
		if strings.Trim(k.value, "0123456789") == "" && bytes.Contains(text, []byte(k.value)) {
			number := regexp.MustCompile(`[-+.\deE]*` + k.value + `[-+.\deE]*`)
			text = number.ReplaceAllLiteral(text, exact.AppendQuote(nil, k.reference))
			changed = true
		}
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
