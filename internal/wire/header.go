package wire

import (
	"encoding/base64"
	"slices"
	"strings"
)

// The headers of the Streamable HTTP transport.
const (
	HeaderVersion = "Mcp-Protocol-Version"
	HeaderSession = "Mcp-Session-Id"
	HeaderMethod  = "Mcp-Method"
	HeaderName    = "Mcp-Name"
	// HeaderParam starts the name of each header that repeats a parameter.
	HeaderParam = "Mcp-Param-"
)

// IsHeaderName reports whether name is a token, as RFC 9110 requires of a header's name.
func IsHeaderName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r)
	})
}

// IsReservedHeader reports whether the protocol sets a header, so that a launch may not.
func IsReservedHeader(name string) bool {
	name = strings.ToLower(name)
	general := []string{"host", "accept", "content-type", "content-length"}
	return strings.HasPrefix(name, "mcp-") || slices.Contains(general, name)
}

const encodedStart, encodedEnd = "=?base64?", "?="

// EncodeHeader wraps text that is not plain ASCII, as the transport's "Value Encoding" section says.
func EncodeHeader(text string) string {
	printable := !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
	looksEncoded := strings.HasPrefix(text, encodedStart) && strings.HasSuffix(text, encodedEnd)
	if printable && text == strings.TrimSpace(text) && !looksEncoded {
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
