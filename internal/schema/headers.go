package schema

import (
	"encoding/base64"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// HeaderPrefix starts the name of each header that repeats a parameter.
const HeaderPrefix = "Mcp-Param-"

// A Header is a parameter that a schema asks to have repeated in an HTTP header.
type Header struct {
	Name    string // what follows [HeaderPrefix]
	Pointer string // where the value is in the arguments
}

// Headers returns the x-mcp-header annotations of an input schema, or the rule
// of the Streamable HTTP transport that one of them breaks.
func Headers(input *exact.Node) ([]Header, error) {
	var headers []Header
	seen := make(map[string]bool)
	for path, s := range walk(input) {
		annotation := s.Get("x-mcp-header")
		if annotation == nil {
			continue
		}
		name := annotation.Text()
		pointer, reachable := argumentPointer(path)
		types := slices.DeleteFunc(texts(s.Get("type")), func(t string) bool { return t == "null" })
		switch {
		case !IsHeaderName(name):
			return nil, errors.New("an x-mcp-header is not a valid header name")
		case seen[strings.ToLower(name)]:
			return nil, errors.New("two parameters have the same x-mcp-header")
		case !reachable:
			return nil, errors.New("an x-mcp-header is not on a plain parameter")
		case len(types) != 1 || !slices.Contains([]string{"string", "integer", "boolean"}, types[0]):
			return nil, errors.New("an x-mcp-header is on a parameter that is not a string, an integer or a boolean")
		}
		seen[strings.ToLower(name)] = true
		headers = append(headers, Header{name, pointer})
	}
	return headers, nil
}

// argumentPointer turns /properties/a/properties/b into /a/b.
func argumentPointer(path string) (pointer string, ok bool) {
	for step := range slices.Chunk(slices.Collect(jsontext.Pointer(path).Tokens()), 2) {
		if len(step) != 2 || step[0] != "properties" {
			return "", false
		}
		pointer = exact.Join(pointer, step[1])
	}
	return pointer, pointer != ""
}

// IsHeaderName reports whether name is a token, as RFC 9110 requires of a header's name.
func IsHeaderName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r)
	})
}

// Value returns the text of the header for a call, unless the parameter is absent or null.
func (h Header) Value(arguments *exact.Node) (text string, present bool) {
	switch value := arguments.At(h.Pointer); value.Kind() {
	case '"':
		return value.Text(), true
	case 't', 'f', '0':
		if number, ok := value.Number(); ok && number.IsInt() {
			return number.RatString(), true
		}
		return string(value.Raw), true
	}
	return "", false
}

const encodedStart, encodedEnd = "=?base64?", "?="

// EncodeHeader wraps text that is not plain ASCII, as the transport's "Value Encoding" section says.
func EncodeHeader(text string) string {
	plain := !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) && text == strings.TrimSpace(text)
	if plain && (!strings.HasPrefix(text, encodedStart) || !strings.HasSuffix(text, encodedEnd)) {
		return text
	}
	return encodedStart + base64.StdEncoding.EncodeToString([]byte(text)) + encodedEnd
}

// DecodeHeader undoes [EncodeHeader].
func DecodeHeader(value string) (string, error) {
	rest, starts := strings.CutPrefix(value, encodedStart)
	encoded, ends := strings.CutSuffix(rest, encodedEnd)
	if !starts || !ends {
		return value, nil
	}
	text, err := base64.StdEncoding.DecodeString(encoded)
	return string(text), err
}
