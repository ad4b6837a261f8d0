package hosts

import (
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"strings"
	"unicode"
)

// The limits of RFC 1035, section 2.3.4.
const (
	longestName  = 253
	longestLabel = 63
)

// Parse reads a pattern such as "api.github.com", "*.githubusercontent.com",
// "localhost:5432", "10.0.0.5:8080" or "[::1]:80".
func Parse(text string) (Pattern, error) {
	p, err := parse(text)
	if err != nil {
		return Pattern{}, fmt.Errorf("%q is not a host: %w", text, err)
	}
	return p, nil
}

func parse(text string) (Pattern, error) {
	if strings.Contains(text, "://") {
		return Pattern{}, errors.New(`it is a URL; write only its host and port, as in "example.com:8443"`)
	}
	if strings.ContainsAny(text, "/?#@") {
		return Pattern{}, errors.New("it has a path, a user or a range of addresses; write one host and its port")
	}
	host, port, err := splitPort(text)
	if err != nil {
		return Pattern{}, err
	}
	if addr, err := netip.ParseAddr(host); err == nil {
		return Pattern{host: addr.Unmap().String(), port: port}, checkAddress(addr)
	}
	if host == "*" {
		return Pattern{}, errors.New(`it would allow every host; list them, or write a domain as in "*.example.com"`)
	}
	name, wildcard := strings.CutPrefix(strings.TrimSuffix(host, "."), "*.")
	if err := checkName(name); err != nil {
		return Pattern{}, err
	}
	if wildcard && !strings.Contains(name, ".") {
		return Pattern{}, fmt.Errorf(`it would allow a whole top-level domain; write one as in "*.example.%s"`, name)
	}
	return Pattern{host: strings.ToLower(name), port: port, wildcard: wildcard}, nil
}

// splitPort returns the host without its brackets, and its port or the default.
func splitPort(text string) (host string, port uint16, err error) {
	host, digits, hasPort := strings.Cut(text, ":")
	if inner, bracketed := strings.CutPrefix(text, "["); bracketed {
		address, rest, closed := strings.Cut(inner, "]")
		host = address
		digits, hasPort = strings.CutPrefix(rest, ":")
		addr, _ := netip.ParseAddr(address)
		if !closed || !addr.Is6() || rest != "" && !hasPort {
			return "", 0, errors.New(`brackets hold an IPv6 address, as in "[::1]:80"`)
		}
	} else if strings.Contains(digits, ":") {
		return "", 0, errors.New(`it has several colons; put an IPv6 address in brackets, as in "[::1]:80"`)
	}
	if !hasPort {
		return host, DefaultPort, nil
	}
	number, err := strconv.ParseUint(digits, 10, 16)
	if err != nil || number == 0 {
		return "", 0, errors.New("its port must be one number from 1 to 65535, or be left out for 443")
	}
	return host, uint16(number), nil
}

func checkAddress(addr netip.Addr) error {
	zoned := addr.Zone() != ""
	addr = addr.Unmap()
	switch {
	case zoned || addr.IsLinkLocalUnicast():
		return errors.New("it is link-local, as are the services that give out a machine's own credentials; " +
			"use another address of that host")
	case addr.IsUnspecified() || addr.IsMulticast():
		return errors.New(`it is not the address of one machine; for this one, write "localhost" and a port`)
	}
	return nil
}

func checkName(name string) error {
	switch {
	case name == "":
		return errors.New(`the name is missing; write one as in "api.example.com"`)
	case strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII }):
		return errors.New(`it is not ASCII; write an international name in its "xn--" form`)
	case strings.Contains(name, "*"):
		return errors.New(`"*" stands only for the whole first label, as in "*.example.com"`)
	case strings.ContainsFunc(name, func(r rune) bool { return !inName(r) }):
		return errors.New(`a name has only letters, digits, "-", "_" and "."`)
	case len(name) > longestName:
		return fmt.Errorf("a name has at most %d characters", longestName)
	}
	var last string
	for label := range strings.SplitSeq(name, ".") {
		if label == "" || len(label) > longestLabel {
			return fmt.Errorf("each part between dots must have 1 to %d characters", longestLabel)
		}
		last = label
	}
	// Resolvers read "127.1" and "0x7f000001" as addresses.
	if strings.Trim(last, "0123456789") == "" || strings.HasPrefix(strings.ToLower(last), "0x") {
		return errors.New(`it ends in a number but is no IP address; write one in full, as in "10.0.0.5"`)
	}
	return nil
}

func inName(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' || r == '_' || r == '.'
}
