package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/mcpctl/mcpctl/internal/text/words"
)

// Masked stands in for a literal that looks like a secret.
const Masked = "(masked)"

// A Span is the place of a secret in a text, in bytes.
type Span struct{ Start, End int }

// lazily compiles on first use: most commands never need these patterns.
func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

const secretWord = `(token|secret|passw(or)?d|passphrase|credentials?|authorization|cookie|webhook(_url)?|(^|_)(pwd|jwt|pat|pass|bearer)|` +
	`(api|access|private|secret|auth|license|subscription|encryption|signing|master)_?key)`

// These match a name's words, joined by underscores.
var (
	secretName   = lazily(secretWord + `(_(\w?\d+|\w\w|base|prod|dev|test|live|value))*$`)
	possibleName = lazily(secretWord + `_|(^|_)(key|auth|sig)$`) // if the value looks generated
	settingName  = lazily(`^(no|max|min|skip|disable|use)_|_(file|path|dir|name|id)$`)
)

// These have the secret as their first group.
var (
	// Issuers give their tokens prefixes so that they can be recognised.
	knownToken = lazily(`(\b(?:gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}|sk-[\w-]{20,}|[sr]k_(?:live|test)_\w{16,}|` +
		`xox[abprs]-[\w-]{10,}|A[KS]IA[0-9A-Z]{16}|AIza[\w-]{30,}|(?:ntn|npm|hf)_[A-Za-z0-9]{30,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)|` +
		`-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*)`)
	urlPassword   = lazily(`://[^/\s:@]*:((?:\d*[^\d/?\s]\S*|\d+))@[\w\[]`)
	urlToken      = lazily(`://([^/\s:@]{16,})@`)
	webhook       = lazily(`(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/([\w/-]+)`)
	authorization = lazily(`(?i:authorization)"?: *"?[A-Za-z]+ +([\w.~+/=-]{6,})`)
	bearer        = lazily(`\b(?:Bearer|Basic) +([a-z]*[A-Z0-9._~+/=-][\w.~+/=-]{5,}|[\w-]{16,})`)
)

var (
	longWord   = lazily(`[A-Za-z0-9]{32,}`)
	assignment = lazily(`(--[\w-]+) +"?([^\s"]+)|([\w.-]+)(?:=|"?: *)"?([^\s&;"]+)`)
	filePath   = lazily(`^(?:[A-Za-z]:|~|[a-z._-]*)(?:[/\\][A-Z]?[a-z0-9._ -]*)+$|^[~./].*\.\w{1,4}$|\.(?:json|pem|key|txt|env|ya?ml)$`)
	sourceLine = lazily(`(?i)((?:bearer|toke?n|secret|pass|pwd|auth|key)[\w-]*"?\s*[=:]\s*|"--?[\w-]*(?:toke?n|secret|pass|key)[\w-]*",\s*)` +
		`("(?:\\.|[^"\\])+"?|[\w.-]+\(?)`)
)

func normal(name string) string { return strings.Join(words.Split(name), "_") }

// LooksNamed reports whether a variable of this name usually holds a secret.
func LooksNamed(name string) bool {
	name = normal(name)
	return name != "pwd" && !settingName().MatchString(name) && (secretName().MatchString(name) || strings.HasSuffix(name, "_key"))
}

// plausible rules out what a secret-sounding name often holds instead: a switch, a mode, a path or a URL.
func plausible(name, value string) bool {
	if strings.HasPrefix(name, "-") && strings.HasPrefix(value, "-") {
		return false
	}
	switch name = normal(name); {
	case name == "" || settingName().MatchString(name) || filePath().MatchString(value):
		return false
	case secretName().MatchString(name):
		isPassword := strings.Contains(name, "pass") || strings.Contains(name, "pwd")
		isSwitch := slices.Contains([]string{"", "0", "1", "on", "off", "yes", "no", "true", "false", "none", "null", "auto", "oauth", "oauth2", "bearer", "basic", "token"}, strings.ToLower(value))
		return !isSwitch && (isPassword || len(value) >= 4 && !strings.Contains(value, "//"))
	}
	return len(value) >= 16 && strings.ContainsFunc(value, unicode.IsDigit) && !strings.Contains(value, "://") && possibleName().MatchString(name)
}

// Find returns the parts of value that look like secrets, in order.
// name is the variable, header or flag that value is given to, if any.
func Find(name, value string) []Span {
	var spans []Span
	add := func(start, end int) {
		overlaps := slices.ContainsFunc(spans, func(s Span) bool { return start < s.End && s.Start < end })
		if text := value[start:end]; !overlaps && !strings.Contains(text, "${") && text != Masked {
			spans = append(spans, Span{start, end})
		}
	}
	groups := func(patterns ...*regexp.Regexp) {
		for _, pattern := range patterns {
			for _, m := range pattern.FindAllStringSubmatchIndex(value, -1) {
				add(m[2], m[3])
			}
		}
	}
	groups(authorization(), bearer(), urlPassword(), urlToken(), webhook())
	if colon := strings.IndexByte(value, ':'); (name == "-u" || name == "--user") && colon > 0 && strings.Trim(value[colon+1:], "0123456789") != "" {
		add(colon+1, len(value))
	} else if plausible(name, value) {
		add(0, len(value))
	}
	// One assignment may hold another, as in --env=TOKEN=abc, so a search goes on inside a harmless value.
	for offset, searches := 0, 0; searches < 1000; searches++ {
		m := assignment().FindStringSubmatchIndex(value[offset:])
		if m == nil {
			break
		}
		if m = m[2:]; m[0] < 0 {
			m = m[4:]
		}
		rest := value[offset:]
		if plausible(rest[m[0]:m[1]], rest[m[2]:m[3]]) {
			add(offset+m[2], offset+m[3])
		}
		offset += m[2]
	}
	groups(knownToken())
	for _, m := range longWord().FindAllStringIndex(value, -1) {
		// A digest has one case, a long name has few digits, and an id says that it is one.
		word := value[m[0]:m[1]]
		if len(strings.FieldsFunc(word, unicode.IsLetter)) >= 3 && word != strings.ToLower(word) && word != strings.ToUpper(word) && !settingName().MatchString(normal(name)) {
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

// MaskSource is [Mask] for a line of HCL, which may be broken. A part of a
// name is enough there: the name may be the very thing that is misspelt.
func MaskSource(line string) string {
	return Mask("", sourceLine().ReplaceAllStringFunc(line, func(match string) string {
		parts := sourceLine().FindStringSubmatch(match)
		root, _, isReference := strings.Cut(parts[2], ".")
		if strings.Contains(match, "${") || strings.HasSuffix(parts[2], "(") && parts[2][0] != '"' || isReference && slices.Contains([]string{"credential", "var", "local", "each"}, root) {
			return match
		}
		return parts[1] + Masked
	}))
}

// FlagOf returns the flag that args[i] is the value of, if any.
func FlagOf[S ~string](args []S, i int) string {
	if i > 0 && strings.HasPrefix(string(args[i-1]), "-") && !strings.Contains(string(args[i-1]), "=") {
		return string(args[i-1])
	}
	return ""
}
