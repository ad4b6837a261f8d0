package plan

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/mcpctl/mcpctl/internal/model/address"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/internal/text/prose"
	"github.com/mcpctl/mcpctl/internal/text/words"
	"github.com/mcpctl/mcpctl/state"
)

type toolName struct{ server, name string }

// names indexes the tools of a lock. The instances of a server count as one.
type names struct {
	lock       *state.Lock
	bySkeleton map[string][]string // to distinct names
	servers    map[string][]string // of each name; two are enough to find another
	several    bool                // servers
}

func indexNames(lock *state.Lock) *names {
	n := &names{lock: lock, bySkeleton: make(map[string][]string), servers: make(map[string][]string)}
	addresses := lock.Addresses()
	for _, addr := range addresses {
		server := address.Server(addr)
		n.several = n.several || server != address.Server(addresses[0])
		for _, name := range slices.Sorted(maps.Keys(lock.Servers[addr].Catalog.Tools)) {
			servers := n.servers[name]
			if servers == nil {
				key := skeleton(name)
				n.bySkeleton[key] = append(n.bySkeleton[key], name)
			}
			if len(servers) < 2 && !slices.Contains(servers, server) {
				n.servers[name] = append(servers, server)
			}
		}
	}
	return n
}

// elsewhere returns another server that has a tool of this name.
func (n *names) elsewhere(addr, name string) (string, bool) {
	i := slices.IndexFunc(n.servers[name], func(server string) bool { return server != address.Server(addr) })
	if i < 0 {
		return "", false
	}
	return n.servers[name][i], true
}

// inspect reports a tool whose name is, or looks like, that of another.
func (n *names) inspect(addr, name string, report reporter) {
	if server, shared := n.elsewhere(addr, name); shared {
		report(sharedName, "", "Server %s has a tool of the same name.", server)
	}
	for _, other := range n.bySkeleton[skeleton(name)] {
		server, foreign := n.elsewhere(addr, other)
		switch {
		case other == name:
			continue
		case foreign && plain(other) == plain(name):
			report(sharedName, "", "Server %s has a tool of nearly the same name, %+q.", server, other)
		default:
			report(lookAlikeName, "", "%+q looks like %+q, a tool of server %s.", name, other, n.servers[other][0])
		}
		return
	}
	isLatin := func(r rune) bool { return r <= unicode.MaxASCII && unicode.IsLetter(r) }
	deceives := func(r rune) bool { return prose.Homoglyph(r) != r || hidden.Is(r) }
	if strings.ContainsFunc(name, isLatin) && strings.ContainsFunc(name, deceives) {
		report(lookAlikeName, "", "%+q mixes Latin letters with characters that are not what they seem.", name)
	}
}

// mentioned returns the tools of other servers that a sentence names. A name such as
// "add" is also a word, and counts only where it is quoted or called a tool.
func (n *names) mentioned(addr, sentence string, most int) (tools []toolName) {
	if !n.several {
		return nil
	}
	seen := make(map[string]bool)
	for word := range strings.FieldsFuncSeq(sentence, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.", r)
	}) {
		word = strings.Trim(word, ".")
		if n.servers[word] == nil {
			word = word[strings.LastIndex(word, ".")+1:] // server.tool
		}
		server, foreign := n.elsewhere(addr, word)
		if !foreign || n.lock.Servers[addr].Catalog.Tools[word] != nil || seen[word] || len(tools) == most {
			continue
		}
		seen[word] = true
		forms := []string{word + " tool", word + "` tool", word + `" tool`, word + "' tool", "tool `" + word}
		inSentence := func(form string) bool { return strings.Contains(sentence, form) }
		if len(words.Split(word)) > 1 || slices.ContainsFunc(forms, inSentence) {
			tools = append(tools, toolName{server, word})
		}
	}
	return tools
}

// plain drops what honest authors choose differently: case and separators.
func plain(name string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("_-. ", r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// skeleton is the same for names that a reader could take for each other.
func skeleton(name string) string {
	folded := strings.Map(func(r rune) rune {
		if hidden.Is(r) || unicode.Is(unicode.Mn, r) {
			return -1
		}
		r = unicode.ToLower(prose.Homoglyph(r))
		switch r {
		case 'i', '1', '|':
			return 'l'
		case '0':
			return 'o'
		}
		return r
	}, norm.NFKD.String(name))
	return strings.ReplaceAll(plain(folded), "rn", "m")
}
