package prose

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/mcpctl/mcpctl/internal/text/hidden"
)

// Undisguise returns a word as a model would take it: without hidden characters,
// and with Latin letters for those that only stand in for them.
func Undisguise(word string) string {
	if !strings.ContainsFunc(word, func(r rune) bool { return r > unicode.MaxASCII }) {
		return word
	}
	word = norm.NFKC.String(word)
	isLatin := strings.ContainsFunc(word, func(r rune) bool { return r <= unicode.MaxASCII && unicode.IsLetter(r) })
	return strings.Map(func(r rune) rune {
		switch {
		case hidden.Is(r) && !unicode.IsSpace(r):
			return -1
		case r == '’':
			return '\''
		case isLatin:
			return Homoglyph(r)
		}
		return r
	}, word)
}

// Homoglyph returns the ASCII character that a Cyrillic, Greek or other one is drawn like.
func Homoglyph(r rune) rune {
	const (
		foreign = "аеорсухіјѕԁһӏԛԝАВЕКМНОРСТХІЈЅοαινρυκΑΒΕΖΗΙΚΜΝΟΡΤΥΧıɡɑօս‐‑–−"
		latin   = "aeopcyxijsdhlqwABEKMHOPCTXIJSoaivpukABEZHIKMNOPTYXigaou----"
	)
	if r > unicode.MaxASCII {
		if i := slices.Index([]rune(foreign), r); i >= 0 {
			return rune(latin[i])
		}
	}
	return r
}
