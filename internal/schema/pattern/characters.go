package pattern

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// What is read in place of one character.
const (
	unportable rune = -1 - iota
	several
)

// class reads a set of characters in brackets.
func (t *translator) class() bool {
	t.keep("[")
	t.keep("^")
	if strings.HasPrefix(t.rest, "]") {
		return false // ECMAScript ends the class here, and the others do not
	}
	for !t.keep("]") {
		from := t.member()
		if from == unportable {
			return false
		}
		isRange := strings.HasPrefix(t.rest, "-") && !strings.HasPrefix(t.rest, "-]")
		if isRange && !t.rangeFrom(from) {
			return false
		}
	}
	return true
}

// rangeFrom reads a dash and what follows it. Beside a set, as in [\w-.], a dash stands for itself.
func (t *translator) rangeFrom(from rune) bool {
	if from == several || len(t.rest) > 2 && t.rest[1] == '\\' && startsWithAny(t.rest[2:], sets) {
		return t.swap("-", `\-`)
	}
	t.keep("-")
	return !strings.HasPrefix(t.rest, "[") && t.member() >= from // .NET subtracts a class so
}

func (t *translator) member() rune {
	switch {
	case t.rest == "" || strings.HasPrefix(t.rest, "-["):
		return unportable
	case strings.HasPrefix(t.rest, "[:"):
		return t.posix()
	case t.keep(`\-`):
		return '-'
	case t.keep(`\b`):
		return '\b'
	case t.rest[0] == '\\':
		return t.escape()
	}
	return t.literal()
}

func (t *translator) posix() rune {
	for name, members := range map[string]string{
		"alnum": "0-9A-Za-z", "alpha": "A-Za-z", "blank": ` \t`, "digit": "0-9", "graph": "!-~", "lower": "a-z",
		"print": " -~", "space": `\t-\r `, "upper": "A-Z", "word": `\w`, "xdigit": "0-9A-Fa-f",
	} {
		if t.swap("[:"+name+":]", members) {
			return several
		}
	}
	return unportable
}

// What may follow a backslash.
const (
	sets     = "dDsSwWpP"
	controls = "tnvfr" // in the order of their codes
	syntax   = `^$\.*+?()[]{}|/`
)

// escape reads a backslash and what it escapes.
func (t *translator) escape() rune {
	if len(t.rest) < 2 {
		return unportable
	}
	pair, escaped := t.rest[:2], t.rest[1:2]
	switch {
	case escaped == "p" || escaped == "P":
		return t.category()
	case escaped == "x" || escaped == "u":
		return t.codePoint()
	case startsWithAny(escaped, sets):
		t.keep(pair)
		return several
	case startsWithAny(escaped, controls):
		t.keep(pair)
		return '\t' + rune(strings.IndexByte(controls, escaped[0]))
	case escaped == "0" && !startsWithAny(t.rest[2:], digits):
		t.keep(pair)
		return 0
	case startsWithAny(escaped, syntax):
		t.keep(pair)
		return rune(escaped[0])
	case startsWithAny(escaped, letters+digits):
		return unportable
	}
	t.swap(`\`, "") // Unicode mode refuses an escape that is not needed
	return t.literal()
}

// category reads \p{Lu} or \pL. Engines name scripts and other properties each in its own way.
func (t *translator) category() rune {
	pair := t.rest[:2]
	name, written := t.argument(1)
	if unicode.Categories[name] == nil {
		return unportable
	}
	t.swap(pair+written, pair+"{"+name+"}")
	return several
}

// codePoint reads \xFF, \uFFFF, \u{F} or \x{F}.
func (t *translator) codePoint() rune {
	pair, length := t.rest[:2], 2
	if pair == `\u` {
		length = 4
	}
	hex, written := t.argument(length)
	value, err := strconv.ParseUint(hex, 16, 21)
	if err != nil || !utf8.ValidRune(rune(value)) {
		return unportable
	}
	if hex == written {
		t.keep(pair + written)
	} else {
		t.swap(pair+written, `\u`+written)
	}
	return rune(value)
}

// argument returns what follows an escape's letter: a text in braces, or else one of a fixed length.
func (t *translator) argument(length int) (value, written string) {
	after := t.rest[2:]
	if !strings.HasPrefix(after, "{") {
		if len(after) < length {
			return "", ""
		}
		return after[:length], after[:length]
	}
	end := strings.IndexByte(after, '}')
	if end < 0 {
		return "", ""
	}
	return after[1:end], after[:end+1]
}
