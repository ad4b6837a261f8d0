// Package words treats text as a reader does: as words.
package words

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"
)

// Split returns the words of a sentence or an identifier, in lower case.
func Split(s string) []string {
	var all []string
	for field := range strings.FieldsFuncSeq(s, isSeparator) {
		start := 0
		previous := ' '
		for i, r := range field {
			if unicode.IsUpper(r) && unicode.IsLower(previous) {
				all = append(all, strings.ToLower(field[start:i]))
				start = i
			}
			previous = r
		}
		all = append(all, strings.ToLower(field[start:]))
	}
	return all
}

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// A Bag is the set of words in a text.
type Bag map[string]bool

// NewBag returns the words of s.
func NewBag(s string) Bag {
	bag := make(Bag)
	for _, word := range Split(s) {
		bag[word] = true
	}
	return bag
}

// Similarity is the share of their words that two texts have in common, from 0 to 1.
func (b Bag) Similarity(other Bag) float64 {
	shared := 0
	for word := range b {
		if other[word] {
			shared++
		}
	}
	return float64(2*shared) / float64(max(len(b)+len(other), 1))
}

// Count returns "1 tool" or "2 tools".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%s %s", humanize.Comma(int64(n)), noun)
}
