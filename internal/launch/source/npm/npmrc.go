package npm

import (
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/mcpctl/mcpctl/internal/text/lazy"
)

// parseNpmrc reads the settings of an .npmrc as npm does. The items of a list are joined by line breaks.
func parseNpmrc(text string, lookup func(name string) (string, bool)) map[string]string {
	values := make(map[string]string)
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "[") {
			break // npm takes no setting from a section
		}
		key, value, assigns := strings.Cut(line, "=")
		key, value = expand(unquote(key), lookup), unquote(value)
		if key == "" {
			continue // a comment
		}
		if !assigns {
			value = "true"
		}
		if value == "null" {
			value = ""
		}
		value = expand(value, lookup)
		key, isList := strings.CutSuffix(key, "[]")
		if isList && values[key] != "" {
			value = values[key] + "\n" + value
		}
		values[key] = value
	}
	return values
}

// unquote returns a key or a value without its quotes, or else without the comment after it.
func unquote(text string) string {
	text = strings.TrimSpace(text)
	var unquoted string
	if strings.HasPrefix(text, `"`) && json.Unmarshal([]byte(text), &unquoted) == nil {
		return unquoted
	}
	if len(text) > 1 && text[0] == '\'' && text[len(text)-1] == '\'' {
		return text[1 : len(text)-1]
	}
	var plain strings.Builder
	for i := 0; i < len(text) && text[i] != ';' && text[i] != '#'; i++ {
		if text[i] == '\\' && i+1 < len(text) && strings.ContainsRune(`\;#`, rune(text[i+1])) {
			i++
		}
		plain.WriteByte(text[i])
	}
	return strings.TrimSpace(plain.String())
}

var reference = lazy.Regexp(`\\?\$\{[^${}?]+\??\}`)

// expand replaces ${NAME}, which stays if it is not set, and ${NAME?}, which is then empty.
func expand(text string, lookup func(name string) (string, bool)) string {
	if !strings.Contains(text, "${") {
		return text
	}
	return reference().ReplaceAllStringFunc(text, func(written string) string {
		if literal, escaped := strings.CutPrefix(written, `\`); escaped {
			return literal
		}
		name, optional := strings.CutSuffix(written[2:len(written)-1], "?")
		if value, set := lookup(name); set || optional {
			return value
		}
		return written
	})
}
