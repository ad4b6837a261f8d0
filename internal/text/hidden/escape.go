// Package hidden deals with text that does more than a reader sees: characters
// that show nothing, and commands to a terminal or to the runner of a pipeline.
// It makes them plain text in output, and recognises what is used to hide text.
package hidden

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

const blankBraille = '\u2800'

// Is reports whether r shows nothing, passes for a space, or acts on a terminal.
func Is(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == unicode.MaxASCII
	}
	return !unicode.IsPrint(r) || r == blankBraille ||
		unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// Escape returns s as one line in which every character is visible, and in
// which the runner of a pipeline finds no command. Its escapes are also HCL's.
func Escape(s string) string { return escapeCommands(escapeCharacters(s)) }

func escapeCharacters(s string) string {
	if !strings.ContainsFunc(s, Is) && utf8.ValidString(s) {
		return s
	}
	var b strings.Builder
	for _, r := range s {
		switch {
		case r == '\n':
			b.WriteString(`\n`)
		case r == '\r':
			b.WriteString(`\r`)
		case r == '\t':
			b.WriteString(`\t`)
		case !Is(r):
			b.WriteRune(r)
		case r > 0xffff:
			fmt.Fprintf(&b, `\U%08x`, r)
		default:
			fmt.Fprintf(&b, `\u%04x`, r)
		}
	}
	return b.String()
}

// Lines is [Escape] for each line of s, with prefix put before it.
// A prefix keeps a server's lines from passing for ours.
func Lines(prefix, s string) string {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		lines[i] = prefix + Escape(strings.TrimSuffix(line, "\r"))
	}
	return strings.Join(lines, "\n")
}

// EscapeJSON writes the hidden characters of a JSON text, and the bracket that
// opens a runner's command, as \u escapes, which leaves its value as it is.
// Bytes that are not UTF-8 become U+FFFD. Colons stay: no line of JSON starts with one.
func EscapeJSON(text []byte) []byte {
	var out []byte
	copied := 0
	for i := 0; i < len(text); {
		i += ordinary(text[i:])
		if i == len(text) {
			break
		}
		isCommand := text[i] == '[' && endsInMarker(text[:i])
		if text[i] < unicode.MaxASCII && !isCommand {
			i++
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		if isCommand || Is(r) || (r == utf8.RuneError && size == 1) {
			out = append(out, text[copied:i]...)
			for _, unit := range utf16.AppendRune(nil, r) {
				out = fmt.Appendf(out, `\u%04x`, unit)
			}
			copied = i + size
		}
		i += size
	}
	if out == nil {
		return text
	}
	return append(out, text[copied:]...)
}

// ordinary returns how many bytes at the start of a JSON text need no closer look.
// Valid JSON has no raw control character but DEL in a string.
func ordinary(text []byte) int {
	for i, b := range text {
		if b >= unicode.MaxASCII || b == '[' {
			return i
		}
	}
	return len(text)
}

// Controls is [Escape] for text that keeps its own lines and tabs.
func Controls(s string) string {
	cells := strings.Split(s, "\t")
	for i, cell := range cells {
		cells[i] = Lines("", cell)
	}
	return strings.Join(cells, "\t")
}
