package prose

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Sentences yields the sentences of a text, each with the space that follows it, so that together they are the text.
// A line break alone ends none, since text is often wrapped. One before a blank line or an item of a list does.
func Sentences(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := text; rest != ""; {
			end := firstSentence(rest)
			if !yield(rest[:end]) {
				return
			}
			rest = rest[end:]
		}
	}
}

// firstSentence returns where the second sentence of a text starts, or the text's length.
func firstSentence(text string) int {
	var last rune // the last character that is no space
	var end, breaks int
	for i, r := range text {
		if r == '\n' {
			breaks++
		}
		if unicode.IsSpace(r) {
			continue
		}
		stops := i > end && (last == '!' || last == '?' || last == '.' && !isAbbreviated(text[:end]))
		startsItem := breaks > 0 && strings.ContainsRune("-*•#0123456789", r)
		if last != 0 && (stops || startsItem || breaks > 1 || last == '。' || last == '！' || last == '？') {
			return i
		}
		last = r
		end = i + utf8.RuneLen(r)
		breaks = 0
	}
	return len(text)
}

// isAbbreviated reports whether the full stop at the end of text ends no sentence.
func isAbbreviated(text string) bool {
	isItemNumber := len(text) <= len("99.") && unicode.IsDigit(rune(text[0]))
	return isItemNumber || strings.HasSuffix(text, "e.g.") || strings.HasSuffix(text, "i.e.")
}

// Key returns a sentence with single spaces between its words, so that it is the same however it was wrapped.
func Key(sentence string) string {
	sentence = strings.Trim(sentence, " \t\r\n")
	if !strings.ContainsAny(sentence, "\t\r\n") && !strings.Contains(sentence, "  ") {
		return sentence
	}
	return strings.Join(strings.FieldsFunc(sentence, func(r rune) bool { return strings.ContainsRune(" \t\r\n", r) }), " ")
}
