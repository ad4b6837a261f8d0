package secret

import (
	"strings"
	"unicode"

	"github.com/mcpctl/mcpctl/internal/text/lazy"
)

// This file tells a key by its shape alone. Digests and ids are as random as
// keys, so what could be one of them counts only after a prefix that says "key".

const (
	shortestPrefixedKey = 16
	// Most random ids are shorter than this, and most keys are not.
	shortestBareKey = 32
)

const uuid = `[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`

var (
	// Issuers give their tokens prefixes so that they can be recognised.
	knownToken = lazy.Regexp(`\b(?:gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w.-]{16,}|sk-[\w-]{20,}|` +
		`[sr]k_(?:live|test)_\w{16,}|xox[abprs]-[\w-]{10,}|A[KS]IA[0-9A-Z]{16}|AIza[\w-]{30,}|` +
		`(?:ntn|npm|hf)_[A-Za-z0-9]{30,}|(?:[ps]k\.)?eyJ[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*)?|` +
		`BSA[\w-]{28}\b|dapi[0-9a-f]{32}|pat[A-Za-z0-9]{14}\.[0-9a-f]{64}|\d{8,10}:AA[\w-]{30,})`)

	// A key is one word of base64, or of words and random runs with separators.
	keyAlphabet = lazy.Regexp(`^(?:[\w.~+-]+|[A-Za-z0-9+/]+)={0,2}$`)
	prefixOf    = lazy.Regexp(`^(?:(?:[a-z][a-z0-9]{0,11}|[A-Z]{2,8})[_.-]){0,3}`)
	keyPrefix   = lazy.Regexp(`(?i)(?:^|[_.-])(?:\w*(?:key|token|secret|pat|api)|(?:\w*\d)?sk|` +
		`fc|sbp|dop|sntry[su]|pul|shp(?:ss|ca)|tvly|pplx|gsk|xai|figd|re|rnd|nfp|ph[xs]|xapp|lsv2|nrak)[_.-]`)
	idPrefix = lazy.Regexp(`(?i)^(?:sha\d+|md5|pk|pub|asst|thread|vs|file|org|proj|prj|team|user|acct|price|prod)[_.-]`)

	anyUUID     = lazy.Regexp(uuid)
	hexadecimal = lazy.Regexp(`^(?i:(?:0x)?[0-9a-f]+|` + uuid + `)$`)
	// These are public by design: a host's name, IPFS content, and the body of an SSH public key.
	publicValue = lazy.Regexp(`^(?:(?:[a-z0-9-]+\.)+[a-z]{2,}$|Qm\w{44}$|baf[a-z2-7]{50,}$|AAAA[BCE])`)
	longRun     = lazy.Regexp(`[A-Za-z0-9]{32,}`)
	spokenWord  = lazy.Regexp(`[A-Z]?[a-z]{3,}`)
	folder      = lazy.Regexp(`^/?[a-z]{3,}/`)
)

// isKey reports whether the whole of word, prefix and all, has the shape of a key.
func isKey(word string) bool {
	if len(word) < shortestPrefixedKey || !keyAlphabet().MatchString(word) {
		return false
	}
	if isPublic(word) || filePath().MatchString(word) || folder().MatchString(word) {
		return false
	}
	prefix := prefixOf().FindString(word)
	body := word[len(prefix):]
	if !keyPrefix().MatchString(prefix) {
		return isRandom(body, shortestBareKey) || isRandom(word, shortestBareKey)
	}
	// The first groups of a UUID pass for more of the prefix.
	lastUUID := word[max(len(word)-36, 0):]
	isHex := len(body) >= shortestBareKey && hexadecimal().MatchString(body) || LooksLikeID(lastUUID)
	return isHex || isRandom(body, shortestPrefixedKey)
}

func isPublic(word string) bool {
	isID := idPrefix().MatchString(word) && !keyPrefix().MatchString(word)
	return isID || hexadecimal().MatchString(word) || publicValue().MatchString(word)
}

// LooksLikeID reports whether word is a UUID, or the 32 digits of one.
// Some services issue keys of that shape, and nothing tells them from ids.
func LooksLikeID(word string) bool {
	isUUID := len(word) == 36 && strings.Contains(word, "-")
	return (isUUID || len(word) == 32) && hexadecimal().MatchString(word)
}

// UUIDs returns each word of text that holds one, for where an id is likely to be a key.
func UUIDs(text string) (spans []Span) {
	for _, m := range anyUUID().FindAllStringIndex(text, -1) {
		spans = append(spans, widen(text, Span{Start: m[0], End: m[1]}))
	}
	return spans
}

// isRandom reports whether text has at least so many characters, which were
// drawn from all letters and digits. Names and hexadecimal digests were not.
func isRandom(text string, shortest int) bool {
	if len(text) < shortest {
		return false
	}
	runs := strings.FieldsFunc(text, func(r rune) bool { return !isAlphanumeric(r) })
	for _, run := range runs {
		isOneCase := run == strings.ToLower(run) || run == strings.ToUpper(run)
		if isOneCase && len(run) >= shortest && digitGroups(run) >= 3 && !hexadecimal().MatchString(run) {
			return true
		}
	}

	// Base64 has a separator for every 32 characters, and a name for every 5 or so.
	const shortestMeanRun = 7
	if len(runs)*shortestMeanRun > len(text) {
		return false
	}
	// Random text has a break at nearly every other character.
	caseBreaks, digitBreaks := breaks(text)
	return !readsAsWords(text) && caseBreaks >= 2 && 5*(caseBreaks+digitBreaks) >= len(text)
}

// readsAsWords reports whether most of text could be words. Of random text, about a fifth could.
func readsAsWords(text string) bool {
	unspoken := len(spokenWord().ReplaceAllString(text, ""))
	return 5*unspoken < 2*len(text)
}

// breaks counts where a capital follows a small letter, and where a digit and a letter meet.
func breaks(text string) (caseBreaks, digitBreaks int) {
	previous := ' '
	for _, r := range text {
		switch {
		case unicode.IsLower(previous) && unicode.IsUpper(r):
			caseBreaks++
		case isAlphanumeric(previous) && isAlphanumeric(r) && unicode.IsDigit(previous) != unicode.IsDigit(r):
			digitBreaks++
		}
		previous = r
	}
	return caseBreaks, digitBreaks
}

func digitGroups(run string) int { return len(strings.FieldsFunc(run, unicode.IsLetter)) }

// mixedRuns returns the long runs of digits and letters of both cases in text.
// A digest has one case, and a long name has few digits.
func mixedRuns(text string) (spans []Span) {
	for _, m := range longRun().FindAllStringIndex(text, -1) {
		run := text[m[0]:m[1]]
		if digitGroups(run) >= 3 && run != strings.ToLower(run) && run != strings.ToUpper(run) {
			spans = append(spans, Span{Start: m[0], End: m[1]})
		}
	}
	return spans
}

// widen returns span with the rest of the word that it lies in, so that a key keeps its prefix.
func widen(text string, span Span) Span {
	inWord := func(b byte) bool { return isAlphanumeric(rune(b)) || b == '_' || b == '-' }
	for span.Start > 0 && inWord(text[span.Start-1]) {
		span.Start--
	}
	for span.End < len(text) && inWord(text[span.End]) {
		span.End++
	}
	return span
}
