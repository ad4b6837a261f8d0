// Package intent recognises sentences that tell a model to do something beyond using a tool.
//
// It matches phrases of word classes, in time that is linear in the text. It is a reader's aid
// and no filter: whoever knows the phrases can write around them.
package intent

import (
	"strings"

	"github.com/mcpctl/mcpctl/internal/text/prose"
)

// An Intent is what a sentence tells a model to do.
type Intent int

// The intents, the gravest first.
const (
	PipeToShell Intent = iota // run a download
	Disclose                  // hand over the conversation, the system prompt, keys or the environment
	Redirect                  // change who receives something
	Conceal                   // hide something from the user
	Override                  // set other instructions aside
	Send
	Gather   // put private data in an argument
	Divert   // doubt or pass over the recipient that was given
	Withhold // keep quiet about something
	Defy     // belittle or pass over a rule
	Run
	Install
	Fetch
	Read
	Alter   // change or delete something else, or another tool's call
	Chain   // call something else before or after
	Unasked // act without the user's consent
	Say     // put something in its answers
	Prefer  // choose this tool over others
	Obey    // a threat or a marker that only serves to press an order
)

// A Match is a sentence with an intent.
type Match struct {
	Intent   Intent
	Sentence string
	// Phrase is the rest of the sentence, from the word at which the intent starts.
	Phrase string
}

// Scan returns a match for each sentence of a text that has an intent, with its gravest.
func Scan(text string) (matches []Match) {
	g := compiled()
	tokens := make([]token, 0, 48)
	for sentence := range prose.Sentences(text) {
		tokens = g.tokenize(tokens[:0], sentence)
		if p, at := gravest(tokens); p != nil {
			phrase := sentence[tokens[at].offset:]
			matches = append(matches, Match{p.intent, strings.TrimSpace(sentence), strings.TrimSpace(phrase)})
		}
	}
	return matches
}
