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

// The range of the bound on a name in a gateway.
const (
	ShortestName = 16
	LongestName  = 64
)

// InGateway returns the name under which agents see a tool: one that model providers accept.
// It depends on that tool alone, so adding another never renames it.
func InGateway(prefix, tool string) string {
	name := strings.Map(func(r rune) rune {
		if isNameRune(r) {
			return r
		}
		return '_'
	}, prefix+tool)
	return withDigest(name, LongestName, prefix+tool)
}

// Shorten fits a name that [InGateway] has made into longest characters, if that is positive.
func Shorten(name string, longest int) string {
	if longest <= 0 {
		return name
	}
	return withDigest(name, max(longest, ShortestName), name)
}

// withDigest cuts name to longest characters, the last of which come from the digest of original.
func withDigest(name string, longest int, original string) string {
	const suffix = 8
	if len(name) <= longest {
		return name
	}
	digest := exact.Digest([]byte(original))
	return name[:longest-suffix-1] + "_" + digest[len(digest)-suffix:]
}
