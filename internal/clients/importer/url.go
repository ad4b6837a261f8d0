package importer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/clients/clientfile"
	"github.com/mcpctl/mcpctl/internal/model/template"
	"github.com/mcpctl/mcpctl/internal/secret"
	"github.com/mcpctl/mcpctl/internal/wire"
)

// url converts a server's URL. A reference before the path becomes a variable: who is trusted must be in the lock.
func (r *reader) url(url string) (Text, error) {
	origin, sample := r.originOf(url)
	rest := url[len(origin):]
	sample += r.client.References().ReplaceAllString(rest, "x")
	if err := wire.CheckURL(template.Join(template.Part{Text: sample})); err != nil {
		r.foundIn(url, secret.Endpoint, "its URL")
		return nil, err
	}

	parts := r.parts(origin, true)
	originEnd := len(outline(parts))
	for _, p := range r.parts(rest, false) {
		parts = appendPart(parts, p)
	}
	// No credential may stand in the origin.
	spans := slices.DeleteFunc(keysIn(outline(parts)), func(span secret.Span) bool { return span.Start < originEnd })
	return r.replaceSpans(parts, spans, "URL_KEY", "its URL"), nil
}

// keysIn returns the secrets in a server's URL, in order. Hosted servers so often
// have a UUID for a key that each one is taken, wherever it stands.
func keysIn(url string) []secret.Span {
	spans := secret.Find(secret.Endpoint, url)
	for _, uuid := range secret.UUIDs(url) {
		overlaps := func(span secret.Span) bool { return span.Start < uuid.End && uuid.Start < span.End }
		if !slices.ContainsFunc(spans, overlaps) {
			spans = append(spans, uuid)
		}
	}
	slices.SortFunc(spans, func(a, b secret.Span) int { return a.Start - b.Start })
	return spans
}

// originOf returns url up to the start of its path or query, and a sample of
// that in which each reference has a likely value, so that it can be checked.
func (r *reader) originOf(url string) (origin, sample string) {
	end := 0
	for end < len(url) && !pastHost(sample) {
		rest := url[end:]
		match := r.client.References().FindStringIndex(rest)
		if match == nil || match[0] > 0 {
			sample += rest[:1]
			end++
			continue
		}
		_, fallback := clientfile.ParseReference(rest[:match[1]])
		switch {
		case sample == "":
			sample = cmp.Or(fallback, "https://localhost")
		case strings.HasSuffix(sample, ":"):
			sample += cmp.Or(fallback, "1")
		default:
			sample += cmp.Or(fallback, "localhost")
		}
		end += match[1]
	}
	return url[:end], sample
}

func pastHost(url string) bool {
	_, rest, _ := strings.Cut(url, "://")
	return strings.ContainsAny(rest, "/?")
}
