package exact

import (
	"bytes"
	"hash/maphash"
)

// The functions of this file skim text that is known to be valid JSON,
// several times faster than a decoder would read it.

// CheckDepth returns [ErrTooDeep] if a valid JSON text nests too deeply.
func CheckDepth(text []byte) error {
	if bytes.Count(text, []byte("{"))+bytes.Count(text, []byte("[")) <= MaxDepth {
		return nil
	}
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			i = stringEnd(text, i) - 1
		case '}', ']':
			depth--
		case '{', '[':
			depth++
			if depth > MaxDepth {
				return ErrTooDeep
			}
		}
	}
	return nil
}

// Lookup returns the value of a member of a valid JSON object, or nil.
func Lookup(object []byte, name string) []byte {
	if len(object) == 0 || object[0] != '{' {
		return nil
	}
	start := -1 // of the wanted value
	last := 0   // where the latest string starts
	depth := 0
	for i := 0; i < len(object); i++ {
		switch c := object[i]; c {
		case '"':
			last = i
			i = stringEnd(object, i) - 1
		case '\n':
			i += indented(object[i+1:])
		case '{', '[':
			depth++
		case ':':
			if depth == 1 && Text(bytes.TrimSpace(object[last:i])) == name {
				start = i + 1
			}
		case ',', '}', ']':
			if depth == 1 && start >= 0 {
				return bytes.TrimSpace(object[start:i])
			}
			if c != ',' {
				depth--
			}
		}
	}
	return nil
}

// LookupFromEnd is [Lookup] for a member that usually comes late, in an object whose names are distinct.
func LookupFromEnd(object []byte, name string) []byte {
	if len(object) == 0 || object[0] != '{' {
		return nil
	}
	var colon, end int // of the member that is being passed; colon is 0 within its value
	depth := 0
	for i := len(object) - 1; i > 0; i-- {
		switch c := object[i]; c {
		case '"':
			start := stringStart(object, i)
			if depth == 1 && colon > 0 && Text(object[start:i+1]) == name {
				return bytes.TrimSpace(object[colon+1 : end])
			}
			i = start
		case ' ':
			for bytes.HasSuffix(object[:i], []byte(eightSpaces)) {
				i -= len(eightSpaces)
			}
		case '{', '[':
			depth--
		case ':':
			if depth == 1 {
				colon = i
			}
		case ',', '}', ']':
			if c != ',' {
				depth++
			}
			if depth == 1 {
				colon, end = 0, i
			}
		}
	}
	return nil
}

// Unindent returns a valid JSON text without its white space. Unlike [Compact] it escapes nothing.
func Unindent(text []byte) []byte {
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		switch c := text[i]; c {
		case '"':
			end := stringEnd(text, i)
			out = append(out, text[i:end]...)
			i = end - 1
		case '\n':
			i += indented(text[i+1:])
		case ' ', '\t', '\r':
		default:
			out = append(out, c)
		}
	}
	return out
}

const eightSpaces = "        "

// indented returns how many spaces a line starts with, up to the last full eight. They are half of a lock.
func indented(line []byte) (spaces int) {
	for len(line) >= spaces+len(eightSpaces) && string(line[spaces:spaces+len(eightSpaces)]) == eightSpaces {
		spaces += len(eightSpaces)
	}
	return spaces
}

// SameStrings reports whether two valid JSON texts may hold the same strings in some
// order. It is the quick way to tell that they differ: true proves nothing.
func SameStrings(a, b []byte) bool {
	seed := maphash.MakeSeed()
	sum := func(text []byte) (total uint64) {
		for start := bytes.IndexByte(text, '"'); start >= 0; start = bytes.IndexByte(text, '"') {
			end := stringEnd(text, start)
			if quoted := text[start:end]; len(quoted) < 2 || bytes.IndexByte(quoted, '\\') >= 0 {
				total += maphash.String(seed, Text(quoted))
			} else {
				total += maphash.Bytes(seed, quoted[1:len(quoted)-1])
			}
			text = text[end:]
		}
		return total
	}
	return sum(a) == sum(b)
}

// stringEnd returns the offset just past the string that opens at text[start].
func stringEnd(text []byte, start int) int {
	for i := start + 1; ; i++ {
		n := bytes.IndexByte(text[i:], '"')
		if n < 0 {
			return len(text)
		}
		i += n
		backslashes := 0
		for text[i-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return i + 1
		}
	}
}

// stringStart returns the offset of the quote that opens the string which closes at text[end].
// Within a string each quote has a backslash before it, and the first one has none.
func stringStart(text []byte, end int) int {
	for {
		end = bytes.LastIndexByte(text[:end], '"')
		if end <= 0 || text[end-1] != '\\' {
			return max(end, 0)
		}
	}
}
