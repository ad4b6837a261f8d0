package hidden

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// The runner of a pipeline reads the log of each job, and obeys the commands
// that it finds there. This file finds them, so that one character can be escaped.

// isSkipped reports whether a search that follows a language's collation, as a runner's may, could pass over r.
func isSkipped(r rune) bool { return r >= utf8.RuneSelf && unicode.In(r, unicode.Mn, unicode.Lm) }

// endsInMarker reports whether a "[" after text would open a command, such as
// GitHub's ##[, Azure's ##vso[ or TeamCity's ##teamcity[. Those count anywhere in a line.
func endsInMarker(text []byte) bool {
	hashes := 0
	for len(text) > 0 && hashes < 2 {
		r, size := utf8.DecodeLastRune(text)
		text = text[:len(text)-size]
		switch {
		case r == '#':
			hashes++
		case hashes == 0 && r < utf8.RuneSelf && unicode.IsLetter(r):
			// This is the name of the runner, in any case.
		case !isSkipped(r):
			return false
		}
	}
	return hashes == 2
}

// colonCommand matches the start of GitHub's ::name::data and ::name key=value::data.
// It counts only at the start of a line, but wrapping can put any word there.
// Inside a word a name must have a hyphen, as all that change a job do, so
// that std::error::Error stays as it is.
var colonCommand = sync.OnceValue(func() *regexp.Regexp {
	const colons = `[\p{Mn}\p{Lm}]*:[\p{Mn}\p{Lm}]*:`
	return regexp.MustCompile(`(?:^| )` + colons + `[A-Za-z]|` + colons + `[A-Za-z]+-[A-Za-z]`)
})

// escapeCommands returns a line in which no runner finds a command.
func escapeCommands(line string) string {
	// More colons close the name of a command, so none starts at the last one.
	closing := strings.LastIndexByte(line, ':')
	if closing > 0 && (strings.Contains(line, "::") || strings.ContainsFunc(line, isSkipped)) {
		head := colonCommand().ReplaceAllStringFunc(line[:closing], func(start string) string {
			return strings.ReplaceAll(start, ":", `\u003a`)
		})
		line = head + line[closing:]
	}
	if !strings.Contains(line, "#") {
		return line
	}
	out := make([]byte, 0, len(line))
	for _, b := range []byte(line) {
		if b == '[' && endsInMarker(out) {
			out = append(out, `\u005b`...)
		} else {
			out = append(out, b)
		}
	}
	return string(out)
}
