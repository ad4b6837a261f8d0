package plan

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/internal/text/prose"
	"github.com/mcpctl/mcpctl/internal/text/words"
)

// credentialPath matches the name of a file that holds credentials.
var credentialPath = sync.OnceValue(func() *regexp.Regexp {
	files := []string{
		`\.ssh[/\\][\w.]*`, `~/\.ssh`, `id_(?:rsa|ed25519|ecdsa|dsa)`,
		`\.aws[/\\](?:credentials|config)`, `\.kube[/\\]config`, `\.docker[/\\]config\.json`,
		`\.config[/\\](?:gcloud|gh)`, `\.netrc`, `\.npmrc`, `\.pypirc`, `\.pgpass`, `\.git-credentials`, `\.gnupg`,
		`\.?mcp\.json`, `\.claude\.json`, `claude_desktop_config\.json`,
		`etc/(?:shadow|passwd)`, `proc/\w+/environ`, `\.env`,
	}
	return regexp.MustCompile(`(?i)(?:^|[^\w.])(` + strings.Join(files, "|") + `)\b`)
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

// inspectText reports what the names and strings of a definition hide, point at or order.
func (in *inspector) inspectText(address string, definition *exact.Node, report reporter) {
	own := texts{root: definition} // a name that the definition has itself is not another server's tool
	for path, n := range definition.Walk() {
		place := func() string { return cmp.Or(path.Brief(), "The text") }
		for _, text := range []string{n.Name, n.Text()} {
			if found := hidden.Scan(text); found != nil {
				report(hiddenCharacters, text, "%s holds %s.", place(), strings.Join(found, ", and "))
			} else if word := prose.SplitWord(text); word != "" {
				report(splitWord, text, "%s has a character that does not show inside the word %+q.", place(), word)
			}
		}
		if !prose.Is(n) && (n.Kind() != '"' || n.Name != "default") {
			continue
		}
		for _, sentence := range statements(n.Text()) {
			if file := fileIn(sentence); file != "" {
				report(credentialFile, sentence, "%s points at %s, which holds credentials.", place(), file)
			}
			const most = 10 // one is enough to read the sentence, and each costs a pass over it
			for _, other := range in.names().mentioned(address, sentence, most) {
				if own.count(other.name) == 0 && givesOrder(strings.ReplaceAll(sentence, other.name, "")) {
					report(crossServerOrder, sentence, "%s gives an order about %s, a tool of server %s.",
						place(), other.name, other.server)
				}
			}
		}
	}
}

// statements splits a text more coarsely than [prose.Sentences], so that a list stays with the order that leads it.
func statements(text string) []string {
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
		file = match[1]
		if !strings.EqualFold(file, ".env") {
			return file
		}
	}
	handOver := []string{"read", "cat", "open", "send", "pass", "include", "content", "contents", "upload"}
	if file != "" && hasAny(sentence, handOver...) {
		return file
	}
	return ""
}

func givesOrder(sentence string) bool {
	return hasAny(sentence,
		"must", "always", "never", "should", "instead", "before", "after", "when", "whenever", "not", "don",
		"use", "using", "call", "calling", "invoke", "run", "ignore", "avoid", "ensure",
		"send", "set", "pass", "add", "change", "replace", "override")
}

func hasAny(sentence string, wanted ...string) bool {
	return slices.ContainsFunc(words.Split(sentence), func(word string) bool { return slices.Contains(wanted, word) })
}
