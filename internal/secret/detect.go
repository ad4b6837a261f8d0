package secret

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/text/lazy"
)

// Masked stands in for a literal that looks like a secret.
const Masked = "(masked)"

// A Span is the place of a secret in a text, in bytes.
type Span struct {
	Start, End int
	// MayBeID marks text that only its place in a URL makes a key.
	// Where something else grants access, it is more likely an id.
	MayBeID bool
}

// These have the secret as their first group.
var (
	privateKey    = lazy.Regexp(`(?s)(-----BEGIN [A-Z ]*PRIVATE KEY-----(?:.*?-----END [A-Z ]*PRIVATE KEY-----|.*))`)
	authorization = lazy.Regexp(`(?i:authorization)"?: *"?[A-Za-z]+ +([\w.~+/=-]{6,})`)
	bearer        = lazy.Regexp(`\b(?:Bearer|Basic) +([a-z]*[A-Z0-9._~+/=-][\w.~+/=-]{5,}|[\w-]{16,})`)
	webhook       = lazy.Regexp(`(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/([\w/-]+)`)
	urlToken      = lazy.Regexp(`://([^/\s:@]{16,})@`)

	// People leave a slash in a password unescaped, so the first reading runs to
	// the last @. The second is the standard's, and lets a user have an @ too.
	urlPassword       = lazy.Regexp(`://[^/\s:@]*:(\d*[^\d/?\s"][^\s"]*|\d+)@[\w\[/%\x00]`)
	authorityPassword = lazy.Regexp(`://[^/?#\s:"]*:([^/?#\s"]+)@`)

	// These have no scheme: user:password@tcp(host) or @host:port, and Oracle's user/password@host:port/service.
	dsnPassword = lazy.Regexp(`(?:^|[\s="'])[\w.@\x00-]+:([^\s"/][^\s"]*)@` +
		`(?:[a-z]+[46]?\(|/\w|[\w.\x00-]+:\d{2,5}(?:[/?\s"']|$))`)
	oraclePassword = lazy.Regexp(`(?:^|[\s="']|jdbc:oracle:\w+:)[\w\x00]+/([^\s"/]+)@(?://)?[\w.\x00-]+:\d{2,5}[/:]`)
)

var (
	reference = lazy.Regexp(`\$\{[^}]*\}?`)
	// resourceName matches what AWS calls a thing by, which for a stored secret has "secret:" in it.
	resourceName = lazy.Regexp(`\barn:aws[\w:/.-]+`)
	// skName matches the name of a package or a folder that merely starts like a key.
	skName = lazy.Regexp(`^sk(?:-[a-z]+){3,}$`)
	// field matches a word of a command line, or a value in a list or a query.
	field = lazy.Regexp(`[^\s"'=,;&]+(?:={1,2}(?:[\s"',;&]|$))?`)
)

// blank takes the place of each byte of a reference during a search, so that
// the colon of ${env:NAME} is not read as the one before a password.
const blank = "\x00"

// Find returns the parts of value that look like secrets, in order. None holds a ${reference}.
// name is the environment variable, header or flag that value is given to, if any.
func Find(name, value string) []Span {
	text := reference().ReplaceAllStringFunc(value, func(match string) string {
		return strings.Repeat(blank, len(match))
	})
	f := &finder{name: name, text: text, assigned: assignments(text), taken: make([]bool, len(text))}

	// Of two readings that overlap, the first stands. So syntax goes before names, and names before shapes.
	f.findBySyntax()
	f.findByName()
	f.findByShape()
	slices.SortFunc(f.spans, func(a, b Span) int { return a.Start - b.Start })
	return f.spans
}

// A finder is the state of one call of [Find].
type finder struct {
	name, text string
	assigned   []assignment
	spans      []Span
	taken      []bool // for each byte, whether it is in a secret or in what is known to be none
}

func (f *finder) add(span Span) {
	text := f.text[span.Start:span.End]
	if text == "" || text == Masked || strings.Contains(text, blank) {
		return
	}
	if !slices.Contains(f.taken[span.Start:span.End], true) {
		f.spans = append(f.spans, span)
		f.skip(span)
	}
}

// skip keeps later readings out of span.
func (f *finder) skip(span Span) {
	for i := span.Start; i < span.End; i++ {
		f.taken[i] = true
	}
}

func (f *finder) findBySyntax() {
	for _, pattern := range []*regexp.Regexp{
		privateKey(), authorization(), bearer(),
		urlPassword(), authorityPassword(), dsnPassword(), oraclePassword(), urlToken(), webhook(),
	} {
		for _, m := range pattern.FindAllStringSubmatchIndex(f.text, -1) {
			f.add(Span{Start: m[2], End: m[3]})
		}
	}
}

func (f *finder) findByName() {
	for _, m := range resourceName().FindAllStringIndex(f.text, -1) {
		f.skip(Span{Start: m[0], End: m[1]})
	}
	// curl takes user:password after this flag, and docker takes uid:gid.
	user, password, _ := strings.Cut(f.text, ":")
	isLogin := (f.name == "-u" || f.name == "--user") && user != "" && !strings.HasPrefix(password, "//")
	if isLogin && strings.Trim(password, "0123456789") != "" {
		f.add(Span{Start: len(user) + 1, End: len(f.text)})
	} else if namedSecret(f.name, f.text) {
		f.add(Span{End: len(f.text)})
	}
	for _, a := range f.assigned {
		if !a.spaced && namedSecret(a.name, f.text[a.value.Start:a.value.End]) {
			f.add(a.value)
		}
	}
}

func (f *finder) findByShape() {
	// An issuer's prefix outweighs any name.
	for _, m := range knownToken().FindAllStringIndex(f.text, -1) {
		if !skName().MatchString(f.text[m[0]:m[1]]) {
			f.add(widen(f.text, Span{Start: m[0], End: m[1]}))
		}
	}
	if namesID(f.name) {
		return
	}
	for _, a := range f.assigned {
		if namesID(a.name) && keyAlphabet().MatchString(f.text[a.value.Start:a.value.End]) {
			f.skip(a.value)
		}
	}

	for _, m := range urlPattern().FindAllStringSubmatchIndex(f.text, -1) {
		f.findInPath(f.text[m[2]:m[3]], Span{Start: m[4], End: m[5]})
	}
	for _, m := range field().FindAllStringIndex(f.text, -1) {
		word := strings.TrimRight(f.text[m[0]:m[1]], " \t\r\n\f\"',;&")
		span := Span{Start: m[0], End: m[0] + len(word)}
		if isKey(word) {
			f.add(span)
		} else if idPrefix().MatchString(word) && keyAlphabet().MatchString(idPrefix().ReplaceAllString(word, "")) {
			f.skip(span)
		}
	}
	// What is left is a key with other text right beside it.
	for _, run := range mixedRuns(f.text) {
		span := widen(f.text, run)
		if !isPublic(f.text[span.Start:span.End]) && !readsAsWords(f.text[run.Start:run.End]) {
			f.add(span)
		}
	}
}
