package address

import (
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// MaxHandle is the length limit of a handle.
const MaxHandle = 16

// IsHandle reports whether s can prefix a server's tools in the gateway.
func IsHandle(s string) bool {
	return IsName(s) && len(s) <= MaxHandle && s == strings.ToLower(s) && s[0] >= 'a'
}

// Prefix returns what the gateway puts before the names of a server's tools.
// Without a declared handle, that is the server's name, in lower case and cut to fit.
func Prefix(address, handle string) string {
	if handle == "" {
		handle = strings.ToLower(Server(address))
	}
	if handle < "a" {
		handle = "s" + handle
	}
	return handle[:min(len(handle), MaxHandle)] + "_"
}

// InGateway returns the name under which agents see a tool: one that model providers accept.
// It depends on that tool alone, so adding another never renames it.
func InGateway(prefix, tool string) string {
	const longest, suffix = 64, 8
	name := strings.Map(func(r rune) rune {
		if isNameRune(r) {
			return r
		}
		return '_'
	}, prefix+tool)
	if len(name) <= longest {
		return name
	}
	digest := exact.Digest([]byte(prefix + tool))
	return name[:longest-suffix-1] + "_" + digest[len(digest)-suffix:]
}
