package importer

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/mcpctl/mcpctl/internal/model/address"
	"github.com/mcpctl/mcpctl/internal/model/template"
	"github.com/mcpctl/mcpctl/internal/text/words"
)

// identifier keeps the ASCII letters and digits of text, with separator between their runs.
func identifier(text, separator string) string {
	unaccented := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFD.String(text))
	runs := strings.FieldsFunc(unaccented, func(r rune) bool {
		return r == '-' || r == '_' || !address.IsName(string(r))
	})
	return strings.Join(runs, separator)
}

// ServerName returns the name under which an entry is imported.
func ServerName(entry string) string {
	if address.IsName(entry) {
		return entry
	}
	return cmp.Or(identifier(strings.ToLower(entry), "-"), "server")
}

// envNameFor makes the name of an environment variable from the words of text.
func envNameFor(text string) string {
	envName := strings.ToUpper(identifier(strings.Join(words.Split(text), "_"), "_"))
	if !template.IsEnvName(envName) {
		return "MCP_" + envName
	}
	return envName
}

// A namespace has the names of one kind that are taken.
type namespace map[string]bool

// claim takes name, or else name with a number, and returns that.
func (taken namespace) claim(name, separator string) string {
	candidate := name
	for n := 2; taken[candidate]; n++ {
		candidate = name + separator + strconv.Itoa(n)
	}
	taken[candidate] = true
	return candidate
}
