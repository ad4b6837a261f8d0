package importer

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/clients/clientfile"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/secret"
	"github.com/mcpctl/mcpctl/internal/text/lazy"
)

// A Launch is what an entry has its client start or connect to, in a form that is the same for all clients.
// It has neither Words nor a URL if the entry cannot be understood.
type Launch struct {
	Words []Text // the program and its arguments
	Dir   Text
	Env   map[string]Text

	URL     Text
	Headers map[string]Text // by their names in lower case

	// Secrets are the literals of the whole entry that look like secrets.
	Secrets []Secret
	// Unread names the members that say something else.
	Unread []string
}

// A Secret is a literal that must not be shown.
type Secret struct {
	Value string
	Place string // such as "env.TOKEN" or "argument 2"
}

// A Text is a value with its references and secrets set apart.
type Text []Part

// A Part is plain text, a reference or a secret.
type Part struct {
	Text   string
	Secret string

	// Name is the environment variable of a reference, or a word of the client's, such as "input:key".
	Name, Fallback string
	Written        string // the reference as the entry has it; empty where a member takes a bare name
	Locked         bool   // it stands where no credential may

	expression string // the HCL of a reference or a secret
}

// IsText reports whether p is neither a reference nor a secret.
func (p Part) IsText() bool { return p.expression == "" }

// Literal returns the text with its secrets, and whether it has no reference.
func (t Text) Literal() (text string, whole bool) {
	whole = true
	for _, p := range t {
		text += p.Text + p.Secret
		whole = whole && p.Name == ""
	}
	return text, whole
}

// CommandLine is [Text.Literal] for each of the words.
func (l *Launch) CommandLine() (words []string, whole bool) {
	whole = true
	for _, word := range l.Words {
		text, isWhole := word.Literal()
		words = append(words, text)
		whole = whole && isWhole
	}
	return words, whole
}

// LaunchOf returns an entry's launch as it is imported, which is without wrappers such as mcp-remote.
func LaunchOf(entry clientfile.Entry) *Launch { return inspect(entry, false) }

// VerbatimLaunchOf returns an entry's launch as its client would start it.
func VerbatimLaunchOf(entry clientfile.Entry) *Launch { return inspect(entry, true) }

func inspect(entry clientfile.Entry, verbatim bool) *Launch {
	r := newReader(New(), "", entry)
	r.verbatim = verbatim
	_ = r.read() // the launch is then empty
	for _, m := range r.unread {
		r.findSecrets(m, m.Name, m.Name)
	}
	r.launch.Unread = r.unreadNames()
	return r.launch
}

// blank matches what a template has where its user is to fill in a secret.
var blank = lazy.Regexp(`(?i)^(<[a-z]+([-_ ][a-z]+)*>|your([-_ ][a-z]+)*[-_ ](key|token|secret|password|here)|` +
	`x{3,}|\.{3})$`)

// found records a secret, once.
func (r *reader) found(value, place string) {
	isKnown := slices.ContainsFunc(r.launch.Secrets, func(s Secret) bool { return s.Value == value })
	if !isKnown && !blank().MatchString(value) {
		r.launch.Secrets = append(r.launch.Secrets, Secret{value, place})
	}
}

// foundIn records the secrets in a value that is not carried over. name is what the value is given to.
func (r *reader) foundIn(value, name, place string) {
	value = r.client.References().ReplaceAllString(value, standIn)
	for _, span := range secret.Find(name, value) {
		r.found(value[span.Start:span.End], place)
	}
}

func (r *reader) findSecrets(n *exact.Node, name, place string) {
	if strings.HasSuffix(name, "_env") || strings.HasSuffix(name, "_env_var") || name == "env_http_headers" {
		return // these hold the names of environment variables
	}
	if n.Kind() == '"' || n.Kind() == '0' {
		r.foundIn(scalar(n), name, place)
	}
	for _, m := range n.Members() {
		r.findSecrets(m, m.Name, place+"."+m.Name)
	}
	words := scalars(n)
	for i, element := range n.Elements() {
		r.findSecrets(element, secret.FlagOf(words, i), place)
	}
}

// key is the same for launches of one server. With sources, its credentials must also come from the same places.
func (l *Launch) key(sources bool) string {
	var b strings.Builder
	write := func(label string, t Text) {
		fmt.Fprintf(&b, "\n%q", label)
		for _, p := range t {
			fmt.Fprintf(&b, "%q", p.Text)
			if sources || p.Locked {
				fmt.Fprintf(&b, "%q", []string{p.Secret, p.Name, p.Fallback})
			}
		}
	}
	words := l.Words
	if line, _ := l.CommandLine(); len(line) > 1 && line[0] == "npx" && IsYes(line[1]) {
		words = slices.Delete(slices.Clone(words), 1, 2)
	}
	for _, word := range words {
		write("word", word)
	}
	write("dir", l.Dir)
	write("url", l.URL)
	for _, settings := range []map[string]Text{l.Env, l.Headers} {
		for _, name := range slices.Sorted(maps.Keys(settings)) {
			write("="+name, settings[name])
		}
	}
	return b.String()
}
