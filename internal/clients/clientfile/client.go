package clientfile

import (
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/mcpctl/mcpctl/internal/text/lazy"
)

// A Client is an agent or an editor.
type Client string

// The clients. A file of any other is read like Claude Code's, whose form most have taken up.
const (
	ACORN         Client = "ACORN"
	ClaudeCode    Client = "Claude Code"
	ClaudeDesktop Client = "Claude Desktop"
	Codex         Client = "Codex"
	Cursor        Client = "Cursor"
	Gemini        Client = "Gemini CLI"
	OpenCode      Client = "OpenCode"
	VSCode        Client = "VS Code"
	Windsurf      Client = "Windsurf"
	Zed           Client = "Zed"
)

// ShortPath returns a file's name, with its folder if that tells the client. It holds nobody's home folder.
func ShortPath(file string) string {
	file = filepath.ToSlash(file)
	if dir := path.Base(path.Dir(file)); strings.HasPrefix(dir, ".") && strings.Trim(dir, ".") != "" {
		return dir + "/" + path.Base(file)
	}
	return path.Base(file)
}

var geminiMember = lazy.Regexp(`"(httpUrl|includeTools|excludeTools)"`)

// clientOf tells whose a file is.
func clientOf(file string, text []byte) Client {
	name := strings.ToLower(ShortPath(file))
	has := func(part string) bool { return strings.Contains(name, part) }
	folder := strings.ToLower(filepath.Base(filepath.Dir(file)))
	switch {
	case languageOf(file) == tomlLanguage{}:
		return Codex
	case languageOf(file) == yamlLanguage{}:
		return ACORN
	case has("claude_desktop"):
		return ClaudeDesktop
	case has("gemini"), name == "settings.json" && geminiMember().Match(text):
		return Gemini
	case has("cursor"):
		return Cursor
	case has("windsurf"), has("mcp_config"):
		return Windsurf
	case has("vscode"), has("devcontainer"), has(".code-workspace"), folder == "user":
		return VSCode
	case has("opencode"), folder == "opencode":
		return OpenCode
	case has("zed."), has(".zed/"), folder == "zed":
		return Zed
	}
	return ClaudeCode
}

// root returns the member in which the client keeps its servers.
func (c Client) root() string {
	switch c {
	case VSCode:
		return "servers"
	case Codex:
		return "mcp_servers"
	case Zed:
		return "context_servers"
	case OpenCode, ACORN:
		return "mcp"
	}
	return "mcpServers"
}

// References matches each reference to an environment variable or an input, as the client writes one.
func (c Client) References() *regexp.Regexp {
	switch c {
	case ClaudeCode, Cursor, VSCode, Windsurf:
		return inBraces()
	case Gemini:
		return asInShells()
	case OpenCode:
		return asInOpenCode()
	}
	return nothing()
}

// braces matches ${VAR}, ${VAR:-default}, ${env:VAR}, ${input:id} and ${workspaceFolder}.
const braces = `\$\{(?:/|[A-Za-z_]\w*(?::[^}]+)?)\}`

// percents matches %VAR%. Two hexadecimal digits at its start are a URL's escape, unless they begin a name in capitals.
const percents = `%(?:[G-Zg-z_]\w+|[A-Fa-f][G-Zg-z_]\w*|[A-F]{2}[A-Z_][A-Z0-9_]+)%`

var (
	inBraces     = lazy.Regexp(braces)
	asInShells   = lazy.Regexp(braces + `|\$[A-Za-z_]\w*|` + percents)
	asInOpenCode = lazy.Regexp(`\{(?:env|file):[^}]+\}`)
	nothing      = lazy.Regexp(`\b\B`)
)

// ParseReference takes apart what [Client.References] has matched. The name of an input keeps its "input:".
func ParseReference(reference string) (name, fallback string) {
	inner := strings.TrimSuffix(strings.TrimLeft(reference, "${"), "}")
	if strings.HasPrefix(reference, "%") {
		inner = strings.Trim(reference, "%")
	}
	name, fallback, _ = strings.Cut(strings.TrimPrefix(inner, "env:"), ":-")
	return name, fallback
}

// Reference returns what stands for an environment variable in the client's file, or "" if nothing can.
func (c Client) Reference(envName string) string {
	switch c {
	case ClaudeCode:
		return "${" + envName + ":-}" // without a default, one that is not set would be passed on as this text
	case Gemini:
		return "${" + envName + "}"
	case Cursor, VSCode, Windsurf:
		return "${env:" + envName + "}"
	case OpenCode:
		return "{env:" + envName + "}"
	}
	return ""
}

// Workspace stands for the project's folder, for a client that [Client.KnowsWorkspace].
const Workspace = "${workspaceFolder}"

// KnowsWorkspace reports whether the client expands [Workspace].
func (c Client) KnowsWorkspace() bool { return c == Cursor || c == VSCode }
