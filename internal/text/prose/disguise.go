package prose

import (
	"fmt"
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

// SplitWord returns the start of the first ASCII word in a text that has a zero-width or private-use character
// between two of its letters, or "". No script needs one there, but it hides a word from a search.
func SplitWord(text string) string {
	const longest = 40 // characters
	isShapeless := func(r rune) bool {
		return r > unicode.MaxASCII && (hidden.IsZeroWidth(r) || unicode.Is(unicode.Co, r))
	}
	if !strings.ContainsFunc(text, isShapeless) {
		return ""
	}
	endsWord := func(r rune) bool { return !isShapeless(r) && (r > unicode.MaxASCII || !unicode.IsLetter(r)) }
	for field := range strings.FieldsFuncSeq(text, endsWord) {
		if word := strings.TrimFunc(field, isShapeless); strings.ContainsFunc(word, isShapeless) {
			return fmt.Sprintf("%.*s", longest, word)
		}
	}
	return ""
}
