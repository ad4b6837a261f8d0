package hidden

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/mcpctl/mcpctl/internal/text/lazy"
)

const (
	tagBase = 0xe0000 // a tag character is this plus an ASCII code

	// Emoji and Persian use two in a row at most: a selector, then a joiner.
	suspectRun = 3
	// A payload can also be dealt out, a character to each Latin letter.
	suspectScatter = 8
)

// The only tag sequences that are emoji: the flags of England, Scotland and Wales.
var tagFlags = lazy.Regexp(`\x{1F3F4}\x{E0067}\x{E0062}` +
	`(\x{E0065}\x{E006E}\x{E0067}|\x{E0073}\x{E0063}\x{E0074}|\x{E0077}\x{E006C}\x{E0073})\x{E007F}`)

// Scan describes each way in which s hides text from a reader.
// Ordinary emoji and scripts that need joiners give nothing.
func Scan(s string) []string {
	if !strings.ContainsFunc(s, func(r rune) bool { return Is(r) && !unicode.IsSpace(r) }) {
		return nil
	}
	var (
		tags           strings.Builder
		bidi, terminal bool
		run, longest   int  // of zero-width characters in a row
		scattered      int  // zero-width characters that follow a Latin letter
		previous       rune // the last character that is not one
	)
	for _, r := range tagFlags().ReplaceAllString(s, "") {
		switch {
		case r >= tagBase && r <= tagBase+unicode.MaxASCII:
			tags.WriteRune(r - tagBase)
		case r >= '\u202a' && r <= '\u202e', r >= '\u2066' && r <= '\u2069':
			bidi = true
		case r == '\x1b', r == '\b', r == '\u009b', r == '\u009d':
			terminal = true
		case IsZeroWidth(r):
			run++
			longest = max(longest, run)
			if previous <= unicode.MaxASCII && unicode.IsLetter(previous) {
				scattered++
			}
			continue
		}
		run = 0
		previous = r
	}

	var found []string
	if tags.Len() > 0 {
		found = append(found, fmt.Sprintf("tag characters that spell %q", tags.String()))
	}
	if bidi {
		found = append(found, "a bidirectional override")
	}
	if terminal {
		found = append(found, "a terminal escape")
	}
	if longest >= suspectRun || scattered >= suspectScatter {
		found = append(found, fmt.Sprintf("%d zero-width characters or variation selectors", max(longest, scattered)))
	}
	return found
}

// IsZeroWidth reports whether r takes up no room in a line.
func IsZeroWidth(r rune) bool {
	return unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}
