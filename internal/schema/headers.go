package schema

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/wire"
)

// A Header is a parameter that a schema asks to have repeated in an HTTP header.
type Header struct {
	Name    string // what follows [wire.HeaderParam]
	Pointer string // where the value is in the arguments
}

// Headers returns the x-mcp-header annotations of an input schema, or the rule
// of the Streamable HTTP transport that one of them breaks.
func Headers(input *exact.Node) ([]Header, error) {
	var headers []Header
	seen := make(map[string]bool)
	for path, s := range Walk(input) {
		annotation := s.Get("x-mcp-header")
		if annotation == nil {
			continue
		}
		if headers == nil {
			// Each header has its pointer written out.
			if err := input.CheckPointers(""); err != nil {
				return nil, err
			}
		}
		name := annotation.Text()
		pointer, reachable := argumentPointer(path.String())
		types := slices.DeleteFunc(texts(s.Get("type")), func(t string) bool { return t == "null" })
		switch {
		case !wire.IsHeaderName(name):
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

// HasBadHeaders reports whether [Headers] fails. It is quick for a schema that has none.
func HasBadHeaders(input *exact.Node) bool {
	if !bytes.Contains(input.Raw, []byte("x-mcp-header")) {
		return false
	}
	_, err := Headers(input)
	return err != nil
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
