package policy

import (
	"cmp"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/text/glob"
	"github.com/mcpctl/mcpctl/state"
)

// ContentKinds returns the parts of a catalog that allow_prompt and allow_resource are about.
func ContentKinds() []state.Kind {
	return []state.Kind{state.KindPrompt, state.KindResource, state.KindResourceTemplate}
}

// Offers reports whether an allowlist lets a prompt, a resource or a template be served.
// A template is offered if each URI that it stands for would be.
func Offers(list state.Allowlist, kind state.Kind, name string) bool {
	switch kind {
	case state.KindPrompt:
		return Covers(list.Prompts, name)
	case state.KindResource, state.KindResourceTemplate:
		return Covers(list.Resources, name)
	}
	return false
}

// Covers reports whether one of some patterns matches a name.
// Given a pattern for a name, it reports whether one matches all that the pattern does.
func Covers(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return glob.Match(pattern, name) })
}

// IsPlainURI reports whether a URI leads where it seems to. By a ".." in any spelling, or a character that parsers
// drop, one that matches a pattern could name a resource outside it.
func IsPlainURI(uri string) bool {
	decoded := percentDecoded(uri)
	isDropped := func(r rune) bool { return r < ' ' || r == 0x7f }
	isSeparator := func(r rune) bool { return strings.ContainsRune(`/\:;?#=& `, r) }
	return !strings.ContainsFunc(decoded, isDropped) && !slices.Contains(strings.FieldsFunc(decoded, isSeparator), "..")
}

// percentDecoded decodes until nothing is left to decode, as a chain of servers might.
func percentDecoded(uri string) string {
	var decoded []byte
	for i := range len(uri) {
		decoded = append(decoded, uri[i])
		// What an escape stands for may complete an earlier one.
		for len(decoded) >= 3 && decoded[len(decoded)-3] == '%' {
			char, err := hex.DecodeString(string(decoded[len(decoded)-2:]))
			if err != nil {
				break
			}
			decoded = append(decoded[:len(decoded)-3], char...)
		}
	}
	return string(decoded)
}

// OfContent returns the limits on getting a prompt or reading a resource.
func OfContent(list state.Allowlist) state.Policy {
	return state.Policy{
		Timeout: cmp.Or(list.Timeout, defaultTimeout), MaxTimeout: list.MaxTimeout, MaxOutput: defaultMaxOutput,
	}
}

// Common returns patterns that match only what both lists do: those of each that the other covers.
func Common(a, b []string) (patterns []string) {
	for _, pattern := range slices.Concat(a, b) {
		if Covers(a, pattern) && Covers(b, pattern) {
			patterns = append(patterns, pattern)
		}
	}
	slices.Sort(patterns)
	return slices.Compact(patterns)
}
