// Package pattern reads the regular expressions of schemas. JSON Schema prescribes ECMAScript's, in Unicode
// mode, but generators copy out whatever their own language wrote.
package pattern

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// Translate returns a pattern as ECMAScript's Unicode mode spells it. It returns the source and false for one that is
// broken, or that uses more than the syntax that all engines read alike, such as a flag or a possessive quantifier.
func Translate(source string) (translated string, portable bool) {
	t := translator{rest: source, out: make([]byte, 0, len(source))}
	for t.rest != "" {
		if !t.term() {
			return source, false
		}
	}
	if len(t.open) > 0 {
		return source, false
	}
	return string(t.out), true
}

// A translator's methods each read one piece of syntax, and report whether it is portable.
type translator struct {
	rest       string
	out        []byte
	repeatable bool            // a quantifier may follow
	open       []bool          // for each open group, whether a quantifier may follow it
	captures   int             // groups so far that a number can refer to
	names      map[string]bool // of groups
}

// swap reads from, if it comes next, and writes to in its place.
func (t *translator) swap(from, to string) bool {
	rest, found := strings.CutPrefix(t.rest, from)
	if found {
		t.rest = rest
		t.out = append(t.out, to...)
	}
	return found
}

func (t *translator) keep(text string) bool { return t.swap(text, text) }

func (t *translator) term() bool {
	repeatable := t.repeatable
	t.repeatable = true
	switch t.rest[0] {
	case '^', '$', '|':
		t.repeatable = false
	case '*', '+', '?':
		return t.quantifier(t.rest[:1]) && repeatable
	case '{':
		return t.braces(repeatable)
	case '}':
		return t.swap("}", `\}`)
	case '(':
		return t.group()
	case ')':
		if len(t.open) == 0 {
			return false
		}
		t.repeatable = t.open[len(t.open)-1]
		t.open = t.open[:len(t.open)-1]
	case '[':
		return t.class()
	case ']':
		return false // it may close a nested class
	case '\\':
		return t.assertion() || t.backreference() || t.escape() != unportable
	}
	t.literal()
	return true
}

func (t *translator) literal() rune {
	r, size := utf8.DecodeRuneInString(t.rest)
	t.keep(t.rest[:size])
	return r
}

func (t *translator) quantifier(text string) bool {
	t.keep(text)
	t.keep("?")
	t.repeatable = false
	return true
}

// braces reads a count, or a brace that stands for itself.
func (t *translator) braces(repeatable bool) bool {
	after := strings.TrimLeft(t.rest[1:], digits+", ")
	count := t.rest[1 : len(t.rest)-len(after)]
	if count == "" || !strings.HasPrefix(after, "}") {
		return t.swap("{", `\{`)
	}
	const bits = 30 // engines differ on larger counts
	from, to, _ := strings.Cut(count, ",")
	if to == "" {
		to = from
	}
	least, errLeast := strconv.ParseUint(from, 10, bits)
	most, errMost := strconv.ParseUint(to, 10, bits)
	return repeatable && errLeast == nil && errMost == nil && least <= most && t.quantifier("{"+count+"}")
}

func (t *translator) group() bool {
	t.repeatable = false
	looks := t.keep("(?=") || t.keep("(?!") || t.keep("(?<=") || t.keep("(?<!")
	t.open = append(t.open, !looks)
	switch {
	case looks || t.keep("(?:"):
		return true
	case t.swap("(?P<", "("):
		// Python and ECMAScript refuse each other's way to name a group, and no name is needed.
		name, valid := t.name()
		t.captures++
		return valid && t.swap(name+">", "")
	case t.keep("(?<"):
		name, valid := t.name()
		return valid && t.keep(name+">")
	}
	t.captures++
	return t.keep("(")
}

// name returns the name of a group, which comes next.
func (t *translator) name() (name string, valid bool) {
	name = t.rest[:len(t.rest)-len(strings.TrimLeft(t.rest, letters+digits+"_"))]
	valid = name != "" && !startsWithAny(name, digits) && !t.names[name]
	if t.names == nil {
		t.names = make(map[string]bool)
	}
	t.names[name] = true
	return name, valid
}

func (t *translator) assertion() bool {
	found := t.keep(`\b`) || t.keep(`\B`) || t.swap(`\A`, "^") || t.swap(`\z`, "$") || t.swap(`\Z`, "$")
	t.repeatable = !found
	return found
}

// backreference reads \1 to \9. Engines differ on how to number groups when some have names.
func (t *translator) backreference() bool {
	const nonzero = "123456789"
	known := nonzero[:min(t.captures, len(nonzero))]
	return t.names == nil && startsWithAny(t.rest[1:], known) && !startsWithAny(t.rest[2:], digits) &&
		t.keep(t.rest[:2])
}

const (
	digits  = "0123456789"
	letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
)

func startsWithAny(text, characters string) bool {
	return text != "" && strings.IndexByte(characters, text[0]) >= 0
}
