package importer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// withoutCmd drops the "cmd /c" that clients on Windows need before npx. mcpctl needs none, and can pin only npx itself.
func withoutCmd(words []string) []string {
	isWrapped := len(words) > 2 && slices.Contains([]string{"cmd", "cmd.exe"}, strings.ToLower(words[0])) &&
		strings.EqualFold(words[1], "/c")
	if !isWrapped {
		return words
	}
	inner := words[2:]
	if len(inner) == 1 {
		inner = strings.Fields(inner[0])
	}
	usesShell := strings.ContainsAny(strings.Join(inner, ""), `&|<>^%"`)
	if usesShell || len(inner) == 0 || inner[0] != "npx" && inner[0] != "uvx" {
		return words
	}
	return inner
}

var (
	bridgePackage  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^mcp-remote(@(latest|[\d.^~]+))?$`) })
	bridgeVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{\w+\}`) })
)

// bridged returns, for a launch of mcp-remote, the members of an entry that connects by itself.
// It returns nil if the launch has an argument or a variable that such an entry would lose.
func bridged(words []string, entry *exact.Node) (members []*exact.Node, transport string) {
	env := cmp.Or(entry.Get("env"), entry.Get("environment"))
	words = slices.DeleteFunc(slices.Clone(words), func(word string) bool { return word == "-y" || word == "--yes" })
	if len(words) < 3 || words[0] != "npx" || !bridgePackage().MatchString(words[1]) {
		return nil, ""
	}
	if !strings.HasPrefix(words[2], "https://") || entry.Get("cwd") != nil {
		return nil, ""
	}
	var headers []*exact.Node
	used := make(map[string]bool)
	expand := func(reference string) string {
		name := strings.Trim(reference, "${}")
		if value := env.Get(name); value != nil {
			used[name] = true
			return scalar(value)
		}
		return reference
	}
	for pair := range slices.Chunk(words[3:], 2) {
		name, value, isHeader := strings.Cut(pair[len(pair)-1], ":")
		switch {
		case pair[0] == "--header" && isHeader:
			value = bridgeVariable().ReplaceAllStringFunc(strings.TrimSpace(value), expand)
			headers = append(headers, exact.String(value).Named(name))
		case pair[0] == "--transport" && (strings.HasPrefix(name, "sse-") || strings.HasPrefix(name, "http-")):
			transport, _, _ = strings.Cut(name, "-")
		default:
			return nil, ""
		}
	}
	if len(used) < len(env.Members()) {
		return nil, ""
	}
	return []*exact.Node{exact.String(words[2]).Named("url"), exact.Object(headers...).Named("headers")}, transport
}
