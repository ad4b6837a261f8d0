package proxy

import (
	"encoding/base64"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/wire"
	"github.com/mcpctl/mcpctl/internal/wire/hosts"
)

// A Secret is a value that the server knows only by its placeholder.
type Secret struct {
	Value, Placeholder string
	// Hosts get the value, if the server may reach them at all.
	Hosts []hosts.Pattern
}

// secretsFor returns the secrets that are bound to d.
func (p *Proxy) secretsFor(d destination) []Secret {
	var bound []Secret
	for _, secret := range p.config.Secrets {
		if d.in(secret.Hosts) {
			bound = append(bound, secret.WithoutScheme())
		}
	}
	return bound
}

// WithoutScheme drops a leading word such as "Bearer ", since either side may use the token alone.
func (s Secret) WithoutScheme() Secret {
	scheme, value, _ := strings.Cut(s.Value, " ")
	if placeholder, shared := strings.CutPrefix(s.Placeholder, scheme+" "); shared && value != "" {
		s.Value, s.Placeholder = value, placeholder
	}
	return s
}

// A replacement is a text to look for, and what to put in its place.
type replacement struct{ from, to string }

// A swap puts secrets into one request, and knows what to take out of its reply.
type swap struct {
	secrets []Secret
	used    bool
	undo    []replacement
}

func newSwap(secrets []Secret) *swap {
	s := &swap{secrets: secrets}
	for _, secret := range secrets {
		s.undo = append(s.undo, spellings(secret)...)
	}
	return s
}

// request changes header, and returns the changed query. The path and the body are
// left alone: they are what a host stores, and may later show to others.
func (s *swap) request(header http.Header, query string) string {
	for _, values := range header {
		for i, value := range values {
			values[i] = s.field(value)
		}
	}
	if slices.ContainsFunc(s.secrets, func(secret Secret) bool { return followsOpenEscape(query, secret) }) {
		return query
	}
	return s.text(query, wire.EscapeQuery)
}

// followsOpenEscape reports whether a placeholder comes after "%" or "%4". The host
// would decode the start of the value, and might repeat a text that we do not know.
func followsOpenEscape(query string, secret Secret) bool {
	parts := strings.Split(query, wire.EscapeQuery(secret.Placeholder))
	return slices.ContainsFunc(parts[:len(parts)-1], func(before string) bool {
		return strings.Contains(before[max(0, len(before)-2):], "%")
	})
}

func (s *swap) field(value string) string {
	scheme, encoded, _ := strings.Cut(value, " ")
	if strings.EqualFold(scheme, "Basic") {
		decoded, _ := base64.StdEncoding.DecodeString(encoded)
		if swapped := s.text(string(decoded), verbatim); swapped != string(decoded) {
			s.undo = append(s.undo, replacement{encodeBasic(swapped), encoded})
			return scheme + " " + encodeBasic(swapped)
		}
	}
	return s.text(value, verbatim)
}

func (s *swap) text(text string, encode func(string) string) string {
	for _, secret := range s.secrets {
		if placeholder := encode(secret.Placeholder); strings.Contains(text, placeholder) {
			text = strings.ReplaceAll(text, placeholder, encode(secret.Value))
			s.used = true
		}
	}
	return text
}

func verbatim(text string) string { return text }

// spellings returns the ways in which a host is likely to repeat a secret.
func spellings(secret Secret) []replacement {
	var forms []replacement
	for _, encode := range []func(string) string{
		verbatim, wire.EscapeQuery, url.QueryEscape, url.PathEscape, escapeJSON, escapeJSONAndSlashes,
		strings.ToLower, strings.ToUpper,
	} {
		forms = append(forms, replacement{encode(secret.Value), encode(secret.Placeholder)})
	}
	// Inside a longer text, such as "user:password", base64 has three alignments.
	const shortest = 12 // less could be there by chance
	for offset := range 3 {
		if value := alignedBase64(secret.Value, offset); len(value) >= shortest {
			forms = append(forms, replacement{value, alignedBase64(secret.Placeholder, offset)})
		}
	}
	return forms
}

func escapeJSON(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, `\`, `\\`), `"`, `\"`)
}

func escapeJSONAndSlashes(text string) string { return strings.ReplaceAll(escapeJSON(text), "/", `\/`) }

func alignedBase64(text string, offset int) string {
	text = text[min(offset, len(text)):]
	return encodeBasic(text[:len(text)/3*3])
}
