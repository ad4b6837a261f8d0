// Package secret keeps credentials out of output: it replaces the values that
// are known, and recognises text that looks like one.
package secret

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// A Redactor replaces secret values by their references.
// The zero value knows none. It is safe for concurrent use.
type Redactor struct {
	mu           sync.Mutex
	all, certain map[string]string // form to reference
	current      atomic.Pointer[replacers]
}

type replacers struct {
	all, certain *strings.Replacer
	longest      int
}

// Add makes r replace value, and its usual encodings, by reference.
func (r *Redactor) Add(value, reference string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if value == "" || r.all[value] != "" {
		return
	}
	if r.all == nil {
		r.all, r.certain = map[string]string{}, map[string]string{}
	}
	for _, form := range forms(value) {
		r.all[form] = reference
		if distinctive(value) {
			r.certain[form] = reference
		}
	}
	next := &replacers{all: replacer(r.all), certain: replacer(r.certain)}
	for form := range r.all {
		next.longest = max(next.longest, len(form))
	}
	r.current.Store(next)
}

// Text replaces every secret in s, which is bound for an error or a log.
func (r *Redactor) Text(s string) string {
	if current := r.current.Load(); current != nil {
		return current.all.Replace(s)
	}
	return s
}

// Tail is [Redactor.Text] for the end of a longer text. It drops the start,
// where a secret may have been cut in two.
func (r *Redactor) Tail(s string) string {
	current := r.current.Load()
	if current == nil {
		return s
	}
	s = current.all.Replace(s)
	return s[min(len(s), current.longest):]
}

// JSON replaces secrets in the strings of a catalog or a result. A value that
// could be an ordinary word is left: replacing "postgres" would invent drift,
// and give the secret away.
func (r *Redactor) JSON(text []byte) (out []byte, changed bool) {
	if current := r.current.Load(); current != nil && current.certain != nil {
		return exact.ReplaceStrings(text, current.certain.Replace)
	}
	return text, false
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

func distinctive(value string) bool {
	n := utf8.RuneCountInString(value)
	return n >= 16 || n >= 8 && strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) })
}

// forms returns the ways in which a server or a library is likely to write value.
func forms(value string) []string {
	quoted := string(exact.AppendQuote(nil, value))
	query := url.QueryEscape(value)
	all := []string{
		value, strings.TrimSpace(value), quoted[1 : len(quoted)-1], strings.ReplaceAll(value, "/", `\/`),
		query, strings.ReplaceAll(query, "+", "%20"), url.PathEscape(value), (&url.URL{Path: value}).EscapedPath(),
		hex.EncodeToString([]byte(value)),
	}
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
		all = append(all, encoding.EncodeToString([]byte(value)))
		// Inside a longer text, such as "user:password", base64 has three alignments.
		for offset := range min(3, len(value)) {
			aligned := value[offset:]
			if aligned = aligned[:len(aligned)/3*3]; len(aligned) >= 6 {
				all = append(all, encoding.EncodeToString([]byte(aligned)))
			}
		}
	}
	return slices.DeleteFunc(all, func(form string) bool { return form == "" })
}

// replacer prefers the longest form, so one secret that starts another leaves nothing behind.
// References stand for themselves, which makes it harmless to redact twice.
func replacer(references map[string]string) *strings.Replacer {
	if len(references) == 0 {
		return nil
	}
	table := maps.Clone(references)
	for _, reference := range references {
		table[reference] = cmp.Or(table[reference], reference)
	}
	var pairs []string
	for _, form := range slices.SortedFunc(maps.Keys(table), func(a, b string) int { return len(b) - len(a) }) {
		pairs = append(pairs, form, table[form])
	}
	return strings.NewReplacer(pairs...)
}
