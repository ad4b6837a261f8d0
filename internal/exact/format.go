package exact

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpctl/mcpctl/internal/text/hidden"
)

// Text returns the value of a JSON string, and "" for any other JSON text.
func Text(raw []byte) string {
	if len(raw) < 2 || raw[0] != '"' {
		return ""
	}
	if bytes.IndexByte(raw, '\\') < 0 {
		return string(raw[1 : len(raw)-1])
	}
	text, _ := jsontext.AppendUnquote(nil, raw) // invalid UTF-8 comes back as U+FFFD
	return string(text)
}

// AppendQuote appends s as a JSON string.
func AppendQuote(dst []byte, s string) []byte {
	dst, _ = jsontext.AppendQuote(dst, s) // invalid UTF-8 is written as U+FFFD
	return dst
}

// Marshal returns v as one line of JSON: the same bytes for the same value.
// It panics if v has no JSON form, which is a fault in v's type.
func Marshal[T any](v T) []byte {
	text, err := json.Marshal(v, json.Deterministic(true), Lenient)
	if err != nil {
		panic(err)
	}
	return text
}

// Document returns v as a file that people read: laid out as by [Indent], with a final newline.
func Document[T any](v T) []byte {
	return append(indent(hidden.EscapeJSON(Marshal(v))), '\n')
}

// Indent lays out a valid JSON text for reading. Strings stay as they were
// written, except that hidden characters are escaped. If indentation would dwarf
// the text, what lies below the outer 16 levels stays on one line.
func Indent(text []byte) []byte {
	line, err := compact(text)
	if err != nil {
		return line
	}
	return indent(line)
}

// Compact is like [Indent], on one line.
func Compact(text []byte) []byte {
	line, _ := compact(text)
	return line
}

// compact leaves the white space of an invalid text as it is.
func compact(text []byte) ([]byte, error) {
	line, err := jsontext.AppendFormat(nil, text, Lenient, jsontext.PreserveRawStrings(true))
	return hidden.EscapeJSON(line), err
}

// Digest returns the SHA-256 digest of data, in the form that mcpctl prints.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return FormatDigest(sum[:])
}

// HexDigest is [Digest] without the name of the hash, for the name of a file or a key.
func HexDigest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// FormatDigest returns a SHA-256 sum in the form that mcpctl prints.
func FormatDigest(sum []byte) string { return "sha256:" + hex.EncodeToString(sum) }

// ReplaceStrings returns a valid JSON text with each string, and each member
// name, passed through replace. All else is kept byte for byte.
func ReplaceStrings(text []byte, replace func(string) string) (out []byte, changed bool) {
	copied := 0
	for i := 0; ; {
		n := bytes.IndexByte(text[i:], '"')
		if n < 0 {
			break
		}
		start := i + n
		i = stringEnd(text, start)
		before := Text(text[start:i])
		if after := replace(before); after != before {
			out = AppendQuote(append(out, text[copied:start]...), after)
			copied = i
		}
	}
	if out == nil {
		return text, false
	}
	return append(out, text[copied:]...), true
}

// Explain words an error of this package for a person, without the library's prefix.
func Explain(err error) string {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Sprintf("%v, at byte %d", syntax.Err, syntax.ByteOffset+1)
	}
	return err.Error()
}
