package state

import "strings"

// IsName reports whether s can name a server: letters, digits, _ and -.
func IsName(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return !isNameRune(r) })
}

// IsAddress reports whether s is SERVER, or SERVER.KEY for one instance of a server.
func IsAddress(s string) bool {
	for part := range strings.SplitSeq(s, ".") {
		if !IsName(part) {
			return false
		}
	}
	return true
}

// Selects reports whether selector is address, or names the server that address is an instance of.
func Selects(selector, address string) bool {
	return selector == address || selector == ServerName(address)
}

// ServerName returns an address without its instance key.
func ServerName(address string) string {
	name, _, _ := strings.Cut(address, ".")
	return name
}

// MaxHandle is the length limit of a handle.
const MaxHandle = 16

// IsHandle reports whether s can prefix a server's tools in the gateway.
func IsHandle(s string) bool {
	return IsName(s) && len(s) <= MaxHandle && s == strings.ToLower(s) && s[0] >= 'a'
}

// DefaultHandle returns the server's name, in lower case and cut to fit.
func DefaultHandle(address string) string {
	handle := strings.ToLower(ServerName(address))
	if handle < "a" {
		handle = "s" + handle
	}
	return handle[:min(len(handle), MaxHandle)]
}

func isNameRune(r rune) bool {
	return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || r == '_' || r == '-'
}
