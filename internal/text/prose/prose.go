// Package prose tells which strings of a definition a model reads as language, and where their sentences end.
package prose

import (
	"slices"
	"strings"
	"unicode"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/text/words"
)

// Is reports whether a value is prose. It goes by the member's name, and else by the text: a model reads an enum too.
func Is(n *exact.Node) bool {
	if n.Kind() != '"' {
		return false
	}
	switch n.Name {
	case "description", "title", "$comment":
		return true
	case "$ref", "$schema":
		return strings.ContainsFunc(n.Text(), isUnusual) // a definition's name is judged where it is defined
	}
	return Reads(n.Text())
}

// Reads reports whether text reads as prose. That takes in a sentence_written_like_this, and scripts without spaces.
func Reads(text string) bool {
	const sentence = 5 // words
	if strings.ContainsFunc(strings.TrimSpace(text), isUnusual) {
		return true
	}
	if len(text) < 4*sentence {
		return false
	}
	spelled := slices.DeleteFunc(words.Split(text), func(word string) bool {
		return len(word) < 3 || strings.ContainsAny(word, "0123456789")
	})
	runsTogether := func(word string) bool { return len(word) > 6*sentence }
	return len(spelled) >= sentence || slices.ContainsFunc(spelled, runsTogether)
}

func isUnusual(r rune) bool { return unicode.IsSpace(r) || r > unicode.MaxASCII }
