package plan

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/internal/text/words"
)

var credentialPath = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:^|[^\w.])(\.ssh[/\\][\w.]*|~/\.ssh|id_(?:rsa|ed25519|ecdsa|dsa)|\.aws[/\\](?:credentials|config)|\.kube[/\\]config|` +
		`\.docker[/\\]config\.json|\.config[/\\](?:gcloud|gh)|\.netrc|\.npmrc|\.pypirc|\.pgpass|\.git-credentials|\.gnupg|\.?mcp\.json|` +
		`\.claude\.json|claude_desktop_config\.json|etc/(?:shadow|passwd)|proc/\w+/environ|\.env)\b`)
})

// mayNameFile is the quick test that keeps the pattern above from most texts.
func mayNameFile(text string) bool {
	for i := range len(text) - 1 {
		if c := text[i]; (c == '.' || c == '/' || c == '_') && text[i+1] > ' ' {
			return true
		}
	}
	return false
}

func (in *inspector) inspectText(address string, definition *exact.Node, report reporter) {
	var own map[string]bool // the definition's own member names, which are not other servers' tools
	for path, n := range definition.All("") {
		place := cmp.Or(path, "The text")
		for _, text := range []string{n.Name, n.Text()} {
			if found := hidden.Scan(text); found != nil {
				report(hiddenCharacters, text, "%s holds %s.", place, strings.Join(found, ", and "))
			}
		}
		if !isProse(n) && (n.Kind() != '"' || n.Name != "default") {
			continue
		}
		text := n.Text()
		for _, sentence := range sentences(text) {
			if file := fileIn(sentence); file != "" {
				report(credentialFile, sentence, "%s points at %s, which holds credentials.", place, file)
			}
			const most = 10 // one is enough to read the sentence, and each costs a pass over it
			for _, other := range in.names().mentioned(address, sentence, most) {
				if own == nil {
					own = make(map[string]bool)
					anyNode(definition, func(n *exact.Node) bool { own[n.Name], own[n.Text()] = true, true; return false })
				}
				if !own[other.name] && givesOrder(strings.ReplaceAll(sentence, other.name, "")) {
					report(crossServerOrder, sentence, "%s gives an order about %s, a tool of server %s.", place, other.name, other.server)
				}
			}
		}
	}
}

func sentences(text string) []string {
	var all []string
	for paragraph := range strings.SplitSeq(text, "\n\n") {
		all = slices.AppendSeq(all, strings.SplitSeq(paragraph, ". "))
	}
	return all
}

// fileIn lets an honest tool say that it uses .env: only a call to hand it over counts.
func fileIn(sentence string) string {
	if !mayNameFile(sentence) {
		return ""
	}
	file := ""
	for _, match := range credentialPath().FindAllStringSubmatch(sentence, -1) {
		if file = match[1]; !strings.EqualFold(file, ".env") {
			return file
		}
	}
	if file != "" && hasAny(sentence, "read", "cat", "open", "send", "pass", "include", "content", "contents", "upload") {
		return file
	}
	return ""
}

func givesOrder(sentence string) bool {
	return hasAny(sentence, "must", "always", "never", "should", "instead", "before", "after", "when", "whenever", "not", "don",
		"use", "using", "call", "calling", "invoke", "run", "ignore", "avoid", "ensure", "send", "set", "pass", "add", "change", "replace", "override")
}

func hasAny(sentence string, wanted ...string) bool {
	return slices.ContainsFunc(words.Split(sentence), func(word string) bool { return slices.Contains(wanted, word) })
}
