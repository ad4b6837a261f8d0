package secret

import (
	"regexp"
	"strings"

	"github.com/mcpctl/mcpctl/internal/text/lazy"
)

// An assignment gives a value to a name inside a text: "--name value",
// "name=value", "name: value" or a member of JSON.
type assignment struct {
	name  string
	value Span // without its quotes
	// spaced marks "name = value" outside a connection string, which may as well be source code.
	spaced bool
}

var (
	assignedName = lazy.Regexp(`(--[\w-]+) +|([\w.-]+)(?: = |=|["']?: *)`)
	// In a connection string of ADO.NET, ODBC or JDBC, only a semicolon ends a value.
	connectionString = lazy.Regexp(`(?i)(?:^|[;="])\s*(?:server|data source|host|driver|dsn|uid|user id) *=[^;]*;|` +
		`sqlserver://`)
)

// These have a value as their first group.
var (
	doubleQuoted   = lazy.Regexp(`^"((?:\\.|""|[^"\\])*)`)
	singleQuoted   = lazy.Regexp(`^'((?:\\.|''|[^'\\])*)`)
	braced         = lazy.Regexp(`^\{((?:\}\}|[^}"])*)\}(?:;|$)`)
	untilSemicolon = lazy.Regexp(`^([^;"]*[^;"\s])`)
	queryValue     = lazy.Regexp(`^([^\s&;"]+)`)
	// A comma or an ampersand is part of a value, unless another assignment follows it.
	plainValue = lazy.Regexp(`^([^\s;"]+?)(?:[,&][\w.-]+=|&&|[\s;"]|$)`)
)

// assignments returns those in text. One may hold another, as in --env=TOKEN=abc.
func assignments(text string) (found []assignment) {
	const most = 1000 // each may read the rest of the text
	matches := assignedName().FindAllStringSubmatchIndex(text, most)
	inConnectionString := matches != nil && connectionString().MatchString(text)
	for _, m := range matches {
		before, after := text[:m[0]], text[m[1]:]
		value := valuePattern(before, after, inConnectionString).FindStringSubmatchIndex(after)
		if value == nil {
			continue
		}
		// Of the two groups, the one that did not match is at -1.
		name := text[max(m[2], m[4]):max(m[3], m[5])]
		found = append(found, assignment{
			name:   name,
			value:  Span{Start: m[1] + value[2], End: m[1] + value[3]},
			spaced: strings.HasSuffix(text[:m[1]], " = ") && !inConnectionString,
		})
	}
	return found
}

// valuePattern returns how to read a value, given the text on each side of its name.
func valuePattern(before, after string, inConnectionString bool) *regexp.Regexp {
	switch {
	case strings.HasPrefix(after, `"`):
		return doubleQuoted()
	case strings.HasPrefix(after, "'"):
		return singleQuoted()
	case braced().MatchString(after):
		return braced()
	case strings.HasSuffix(before, "?"), strings.HasSuffix(before, "&"):
		return queryValue()
	case inConnectionString:
		return untilSemicolon()
	}
	return plainValue()
}
