package importer

import (
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/template"
	"github.com/mcpctl/mcpctl/internal/text/lazy"
	"github.com/mcpctl/mcpctl/internal/wire"
)

// withoutCmd drops the "cmd /c" that clients on Windows need before npx.
// mcpctl needs none, and can pin only what it starts itself.
func withoutCmd(words []string) []string {
	shells := []string{"cmd", "cmd.exe", `c:\windows\system32\cmd.exe`}
	if !slices.Contains(shells, strings.ToLower(words[0])) {
		return words
	}
	inner := words[1:]
	for len(inner) > 0 && slices.Contains([]string{"/d", "/s", "/q"}, strings.ToLower(inner[0])) {
		inner = inner[1:]
	}
	if len(inner) < 2 || !strings.EqualFold(inner[0], "/c") {
		return words
	}
	inner = slices.Clone(inner[1:])
	if len(inner) == 1 {
		inner = strings.Fields(inner[0])
	}
	if len(inner) == 0 || strings.ContainsAny(strings.Join(inner, ""), `&|<>%"`) {
		return words // it needs the shell
	}
	inner[0] = strings.TrimSuffix(strings.TrimSuffix(inner[0], ".cmd"), ".exe")
	if inner[0] != "npx" && inner[0] != "uvx" {
		return words
	}
	return inner
}

// IsYes reports whether a flag is that of npx with which it runs the same package, and merely does not ask.
func IsYes(flag string) bool { return flag == "-y" || flag == "--yes" }

var (
	bridgePackage  = lazy.Regexp(`^mcp-remote(@(latest|next|[\d.^~]+))?$`)
	bridgeVariable = lazy.Regexp(`\$\{\w+\}`)
)

// bridgeArguments returns the arguments of mcp-remote, which lets a client that has only stdio reach a URL.
// It returns nil for any other program.
func bridgeArguments(words []string) []string {
	if len(words) > 1 && (words[0] == "npx" || words[0] == "npx.cmd") {
		words = words[1:]
	}
	if len(words) > 1 && IsYes(words[0]) {
		words = words[1:]
	}
	if len(words) < 2 || !bridgePackage().MatchString(words[0]) {
		return nil
	}
	return words[1:]
}

// A bridge is what a launch of mcp-remote connects to.
type bridge struct {
	url, transport string
	headers        []*exact.Node
}

// parseBridge returns nil if there is an argument, or a member of env, that a direct connection would lose.
func parseBridge(args []string, env *exact.Node) *bridge {
	b := new(bridge)
	for ; len(args) > 0; args = args[1:] {
		value := ""
		if len(args) > 1 {
			value = args[1]
		}
		name, text, isHeader := strings.Cut(value, ":")
		isCallbackPort := b.url != "" && strings.Trim(args[0], "0123456789") == ""
		switch {
		case args[0] == "--header" && isHeader:
			b.headers = append(b.headers, exact.String(strings.TrimSpace(text)).Named(name))
			args = args[1:]
		case args[0] == "--transport" && (strings.HasPrefix(value, "sse-") || strings.HasPrefix(value, "http-")):
			b.transport, _, _ = strings.Cut(value, "-")
			args = args[1:]
		case isCallbackPort, slices.Contains([]string{"--allow-http", "--debug", "--silent"}, args[0]):
		case b.url == "" && isServerURL(args[0]):
			b.url = args[0]
		default:
			return nil
		}
	}
	used := b.expand(env)
	if b.url == "" || used != len(env.Members()) {
		return nil
	}
	return b
}

// isServerURL leaves plain HTTP beyond this machine to the bridge, since an http block refuses it.
func isServerURL(word string) bool {
	return strings.HasPrefix(word, "https://") || wire.CheckURL(template.Join(template.Part{Text: word})) == nil
}

// expand fills in the headers from an entry's env, as mcp-remote does. It returns how many members they use.
func (b *bridge) expand(env *exact.Node) int {
	used := make(map[string]bool)
	for i, header := range b.headers {
		value := bridgeVariable().ReplaceAllStringFunc(header.Text(), func(reference string) string {
			name := strings.Trim(reference, "${}")
			if env.Get(name) == nil {
				return reference
			}
			used[name] = true
			return scalar(env.Get(name))
		})
		b.headers[i] = exact.String(value).Named(header.Name)
	}
	return len(used)
}
