package secret

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/text/lazy"
)

// A part is a credential's value, or a secret inside it that a server may echo alone.
// A user, a host or a database is no part: catalogs name those, and replacing one would invent drift.
type part struct {
	text        string
	distinctive bool // it is not likely to be in a catalog or a result by chance
}

func distinctive(text string) bool {
	n := utf8.RuneCountInString(text)
	return n >= 16 || n >= 8 && strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
}

// deepest is how many layers of a value are read: enough for a login in base64, in JSON, in base64.
const deepest = 3

// partsOf returns value and the secrets inside it, each as it is written and as it is meant.
func partsOf(value string) []part {
	var s splitter
	s.add(value, distinctive(value))
	s.split(value, deepest)
	return s.parts
}

type splitter struct{ parts []part }

// add keeps the first judgement of each text.
func (s *splitter) add(text string, distinctive bool) {
	if !slices.ContainsFunc(s.parts, func(p part) bool { return p.text == text }) {
		s.parts = append(s.parts, part{text, distinctive})
	}
}

// addWritten adds a secret along with what a reader of a URL, JSON or a connection string makes of it.
func (s *splitter) addWritten(text string, distinctive bool) {
	s.add(text, distinctive)
	for _, unescape := range []func(string) (string, error){url.PathUnescape, url.QueryUnescape, unescapeJSON} {
		if meant, err := unescape(text); err == nil && utf8.ValidString(meant) {
			s.add(meant, distinctive)
		}
	}
	unquote := strings.NewReplacer(`\\`, `\`, `\'`, `'`, `''`, `'`, `""`, `"`, `}}`, `}`)
	s.add(unquote.Replace(text), distinctive)
}

func unescapeJSON(text string) (string, error) {
	meant, err := jsontext.AppendUnquote(nil, `"`+text+`"`)
	return string(meant), err
}

// split adds the secrets inside text. Since text is known to hold one, it asks for less than [Find] does.
func (s *splitter) split(text string, depth int) {
	if depth == 0 {
		return
	}
	if isJSON(text) {
		exact.ReplaceStrings([]byte(text), func(inner string) string {
			// An ordinary string may have a colon, so the rule for user:password is not for these.
			s.splitURLs(inner)
			s.splitAssignments(inner)
			s.splitBase64(inner, depth)
			return inner
		})
	} else {
		s.splitLogin(text, depth < deepest)
		s.splitKeys(text)
		s.splitBase64(strings.TrimPrefix(text, "Basic "), depth)
	}
	// Without these it is one token, and a piece of that is not worth looking for.
	if !strings.ContainsAny(text, " :=") {
		return
	}
	s.splitURLs(text)
	s.splitAssignments(text)

	spans := append(Find("", text), mixedRuns(text)...)
	hasCertain := slices.ContainsFunc(spans, func(span Span) bool { return !span.MayBeID })
	for _, span := range spans {
		found := text[span.Start:span.End]
		isID := span.MayBeID && hasCertain
		s.addWritten(found, distinctive(found) && !isID)
	}
}

func isJSON(text string) bool {
	return (strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")) && jsontext.Value(text).IsValid()
}

var (
	// These have a user and a password as their groups.
	urlLogin  = lazy.Regexp(`://([^/?#\s:"]*):([^/?#\s"]+)@`)
	bareLogin = lazy.Regexp(`^([\w.@+-]+(?:/token)?):(.*)$`)
	// notPassword matches what follows the colon of a URL, a drive, a host or a JDBC address.
	notPassword = lazy.Regexp(`^(?://|\\|\d{1,5}(?:[/,;]|$)|\w+:(?://|\w+:))`)
	keyList     = lazy.Regexp(`^[\w-]{16,}(?:, ?[\w-]{16,})+$`)
	plainName   = lazy.Regexp(`^[a-z_./-]{1,15}$`)
)

func (s *splitter) splitURLs(text string) {
	for _, m := range urlLogin().FindAllStringSubmatch(text, -1) {
		s.addWritten(m[2], distinctive(m[2]))
		// A client sends the two in one header, which a server may echo.
		if login, err := url.PathUnescape(m[1] + ":" + m[2]); err == nil {
			s.add(base64.StdEncoding.EncodeToString([]byte(login)), distinctive(m[2]))
		}
	}
}

// splitLogin takes the password of user:password, which @host may follow.
// wasEncoded says that text came out of base64, as a login does and a name does not.
func (s *splitter) splitLogin(text string, wasEncoded bool) {
	m := bareLogin().FindStringSubmatch(text)
	if m == nil || notPassword().MatchString(m[2]) || strings.HasPrefix(text, "git@") {
		return
	}
	user, rest := m[1], m[2]
	// Some services take a key as the user, with a password that means nothing.
	if len(rest) <= 1 || rest == "x-oauth-basic" || rest == "api_token" {
		if len(user) >= shortestPrefixedKey {
			s.add(user, true)
		}
		return
	}
	if !wasEncoded && plainName().MatchString(rest) {
		s.add(rest, false) // it may as well be project:dataset
		return
	}
	// An @ is either in the password or before a host.
	passwords := []string{rest}
	if at := strings.LastIndexByte(rest, '@'); at >= shortestPassword {
		passwords = append(passwords, rest[:at])
	}
	for _, password := range passwords {
		// One that is also the name of the user or the database is in honest catalogs.
		s.addWritten(password, distinctive(password) && strings.Count(text, password) == 1)
	}
}

// splitKeys takes each key of a list, such as an old and a new one. A list of names has no such digits.
func (s *splitter) splitKeys(text string) {
	if !keyList().MatchString(text) {
		return
	}
	for key := range strings.SplitSeq(text, ",") {
		s.add(strings.TrimSpace(key), digitGroups(key) >= 2)
	}
}

// shortestPassword keeps the "p" of user:p@ssword from being replaced in every error.
const shortestPassword = 4

// splitAssignments takes each password, also one that looks like a path.
func (s *splitter) splitAssignments(text string) {
	for _, a := range assignments(text) {
		name := normal(a.name)
		value := text[a.value.Start:a.value.End]
		isPassword := passwordName().MatchString(name) && !settingName().MatchString(name) && !isSwitch(value)
		if isPassword || namedSecret(a.name, value) {
			s.addWritten(value, distinctive(value))
		}
	}
}

// splitBase64 looks inside text if it encodes a login, a URL or JSON.
func (s *splitter) splitBase64(text string, depth int) {
	unpadded := strings.NewReplacer("-", "+", "_", "/", "=", "").Replace(text)
	decoded, err := base64.RawStdEncoding.DecodeString(unpadded)
	inner := strings.TrimSpace(string(decoded))
	isBinary := strings.ContainsFunc(inner, func(r rune) bool {
		return r == utf8.RuneError || !unicode.IsPrint(r) && !unicode.IsSpace(r)
	})
	if err != nil || isBinary || len(inner) < 8 || !strings.Contains(inner, ":") {
		return
	}
	s.add(text, distinctive(text))
	s.split(inner, depth-1)
}
