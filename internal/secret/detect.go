package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Masked stands in for a literal that looks like a secret.
const Masked = "(masked)"

// A Span is the place of a secret in a text, in bytes.
type Span struct{ Start, End int }

// The patterns are compiled on first use: most commands never need them.
var (
	secretName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(token|secret|passw(or)?d|passphrase|credentials?|authorization|cookie|` +
			`(api|access|private|secret|auth|license|subscription)[-_]?key|(^|[-_.])(key|pat|pass|auth|sig))$`)
	})
	// Issuers give their tokens prefixes so that they can be recognised.
	knownToken = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}|sk-[\w-]{20,}|[sr]k_(live|test)_\w{16,}|` +
			`xox[abprs]-[\w-]{10,}|A[KS]IA[0-9A-Z]{16}|AIza[\w-]{30,}|(ntn|npm|hf)_[A-Za-z0-9]{30,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)|` +
			`-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*`)
	})
	longWord    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[A-Za-z0-9]{32,}`) })
	urlPassword = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`://[^/\s:@]*:([^/\s]+)@`) })
	bearer      = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(?:Bearer|Basic) +([\w.~+/=-]{8,})`) })
	assignment  = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`([\w.-]+)(?:=|"?: +|": ?)"?([^\s&;",=]+=*)`)
	})
)

// LooksNamed reports whether a variable, header or flag of this name usually holds a secret.
func LooksNamed(name string) bool { return secretName().MatchString(name) }

// Find returns the parts of value that look like secrets, in order.
// name is the variable, header or flag that value is given to, if any.
func Find(name, value string) []Span {
	var spans []Span
	add := func(start, end int) {
		overlaps := slices.ContainsFunc(spans, func(s Span) bool { return start < s.End && s.Start < end })
		if !overlaps && !isReference(value[start:end]) {
			spans = append(spans, Span{start, end})
		}
	}
	for _, pattern := range []*regexp.Regexp{bearer(), urlPassword()} {
		for _, m := range pattern.FindAllStringSubmatchIndex(value, -1) {
			add(m[2], m[3])
		}
	}
	if plausible(name, value) {
		add(0, len(value))
	}
	// Matches may overlap, as in --env=TOKEN=abc, so each search starts at the last value.
	for offset := 0; ; {
		m := assignment().FindStringSubmatchIndex(value[offset:])
		if m == nil {
			break
		}
		if plausible(value[offset+m[2]:offset+m[3]], value[offset+m[4]:offset+m[5]]) {
			add(offset+m[4], offset+m[5])
		}
		offset += m[4]
	}
	for _, m := range knownToken().FindAllStringIndex(value, -1) {
		add(m[0], m[1])
	}
	for _, m := range longWord().FindAllStringIndex(value, -1) {
		if isRandom(value[m[0]:m[1]]) {
			add(m[0], m[1])
		}
	}
	slices.SortFunc(spans, func(a, b Span) int { return a.Start - b.Start })
	return spans
}

// Mask returns value without the parts that [Find] reports.
func Mask(name, value string) string {
	for _, span := range slices.Backward(Find(name, value)) {
		value = value[:span.Start] + Masked + value[span.End:]
	}
	return value
}

// FlagOf returns the flag that args[i] is the value of, if any.
func FlagOf[S ~string](args []S, i int) string {
	if i > 0 && strings.HasPrefix(string(args[i-1]), "-") && !strings.Contains(string(args[i-1]), "=") {
		return string(args[i-1])
	}
	return ""
}

// plausible rules out what a secret-sounding name often holds instead: a
// switch, a mode, a path or a URL. Only a password may be a plain word.
func plausible(name, value string) bool {
	const shortest, longestWord = 6, 11
	isPath := strings.Contains(value, "://") || strings.HasSuffix(value, ".json") || strings.HasSuffix(value, ".pem") ||
		slices.ContainsFunc([]string{"/", "./", "../", "~", "-"}, func(p string) bool { return strings.HasPrefix(value, p) })
	if !LooksNamed(name) || isPath || slices.Contains([]string{"", "true", "false", "yes", "no", "0", "1", "none", "oauth2"}, strings.ToLower(value)) {
		return false
	}
	isWord := len(value) <= longestWord && !strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) })
	return len(value) >= shortest && !isWord || strings.Contains(strings.ToLower(name), "pass")
}

// isRandom tells a generated key from a digest, which has one case, and from a long name, which has few digits.
func isRandom(word string) bool {
	digits := len(strings.FieldsFunc(word, unicode.IsLetter))
	return digits >= 3 && word != strings.ToLower(word) && word != strings.ToUpper(word)
}

func isReference(s string) bool { return strings.Contains(s, "${") || s == Masked }
