package definition

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
)

// freeText is the most letters that an ignore pattern may leave to a server, in one match. That is enough for a
// host's name, a path or a time zone. Letters that may be parted by spaces count four times.
const freeText = 64

// AdmitsFreeText reports whether an ignore pattern leaves a server room for a sentence:
// in one match, or in all the matches that it has in one of the locked texts.
func AdmitsFreeText(pattern string, texts ...string) bool {
	re, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return false
	}
	letters := room(re, admitsSpace(re))
	if letters == 0 || letters > freeText {
		return letters > 0
	}
	compiled := regexp.MustCompile(pattern) // it has been parsed
	return slices.ContainsFunc(texts, func(text string) bool {
		const sentence = 6 // words
		matches := compiled.FindAllString(text, -1)
		coversMost := len(matches) > 1 && 4*len(strings.Join(matches, "")) > 3*len(text)
		return len(matches) >= sentence || coversMost
	})
}

// room returns how many letters of its own choice a server can put into a match, up to just past [freeText].
func room(re *syntax.Regexp, spaced bool) int {
	total := 0
	for _, sub := range re.Sub {
		if re.Op == syntax.OpAlternate {
			total = max(total, room(sub, spaced))
		} else {
			total += room(sub, spaced)
		}
	}
	switch {
	case spells(re) && spaced:
		total = 4
	case spells(re):
		total = 1
	case re.Op == syntax.OpStar, re.Op == syntax.OpPlus, re.Op == syntax.OpRepeat && re.Max < 0:
		total *= freeText + 1
	case re.Op == syntax.OpRepeat:
		total *= re.Max
	}
	return min(total, freeText+1)
}

// spells reports whether re is one character out of enough letters to write words. Hexadecimal digits are too few.
func spells(re *syntax.Regexp) bool {
	const enough = 16
	if re.Op == syntax.OpAnyChar || re.Op == syntax.OpAnyCharNotNL {
		return true
	}
	letters := 0
	for i := 0; re.Op == syntax.OpCharClass && i < len(re.Rune); i += 2 {
		for r := re.Rune[i]; r <= re.Rune[i+1] && letters < enough; r++ {
			if unicode.IsLetter(r) {
				letters++
			}
		}
	}
	return letters == enough
}

// admitsSpace reports whether a part of re that repeats can match both letters and a space.
func admitsSpace(re *syntax.Regexp) bool {
	repeats := re.Op == syntax.OpStar || re.Op == syntax.OpPlus || re.Op == syntax.OpRepeat
	if repeats && has(re, spells) && has(re, isSpace) {
		return true
	}
	return slices.ContainsFunc(re.Sub, admitsSpace)
}

func has(re *syntax.Regexp, is func(*syntax.Regexp) bool) bool {
	return is(re) || slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return has(sub, is) })
}

func isSpace(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return true
	case syntax.OpLiteral:
		return slices.Contains(re.Rune, ' ')
	case syntax.OpCharClass:
		for span := range slices.Chunk(re.Rune, 2) {
			if span[0] <= ' ' && ' ' <= span[1] {
				return true
			}
		}
	}
	return false
}
