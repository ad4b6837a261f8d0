package secret

import (
	"strings"

	"github.com/mcpctl/mcpctl/internal/text/lazy"
)

// Endpoint is the name to give [Find] for the URL of an MCP server.
const Endpoint = "endpoint of a server"

var (
	// urlPattern has the host and the path as its groups.
	urlPattern  = lazy.Regexp(`://([^/?#\s"']*)([^?#\s"']*)`)
	pathSegment = lazy.Regexp(`[^/]+`)
	endpointURL = lazy.Regexp(`^mcp[.-]|\.mcp\.|/(?:mcp|sse)(?:/|$)`)
	apiVersion  = lazy.Regexp(`^v\d+$`)
	// These match the segment before a key, and the one before an id.
	beforeKey = lazy.Regexp(`^(?i:(?:api[_-]?)?keys?|tokens?|secrets?|(?:web)?hooks?)$`)
	beforeID  = lazy.Regexp(`^(?:d|[a-zA-Z]{3,}s)$`)
)

// findInPath finds the keys in the path of a URL. Hosted servers often have one there.
func (f *finder) findInPath(host string, path Span) {
	const shortestKey = 20
	text := f.text[path.Start:path.End]
	isEndpoint := f.name == Endpoint || endpointURL().MatchString(host+text)
	previous := ""
	for _, m := range pathSegment().FindAllStringIndex(text, -1) {
		span := Span{Start: path.Start + m[0], End: path.Start + m[1]}
		segment := text[m[0]:m[1]]
		// After a version, an id would lead on to something, and a key ends the path.
		endsVersion := apiVersion().MatchString(previous) && strings.Trim(text[m[1]:], "/") == ""
		isAnnounced := endsVersion || beforeKey().MatchString(previous)
		inPlaceOfKey := isAnnounced || isEndpoint && !beforeID().MatchString(previous)
		// On a forge, hexadecimal is a commit.
		isHex := len(segment) >= shortestBareKey && hexadecimal().MatchString(segment) && !strings.Contains(host, "git")
		isShortKey := keyAlphabet().MatchString(segment) && !isPublic(segment) && isRandom(segment, shortestKey)

		switch {
		case previous == "d" || namesID(previous):
			f.skip(span)
		case isKey(segment):
			f.add(span)
		case inPlaceOfKey && (isHex || isShortKey):
			span.MayBeID = true
			f.add(span)
		}
		previous = segment
	}
}
