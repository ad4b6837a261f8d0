package report

import (
	"strings"

	"github.com/mcpctl/mcpctl/internal/text/prose"
)

// A passage is a piece of what a server wrote, ready for any format. Its text is not yet escaped.
type passage struct {
	depth int    // of nesting
	label string // what it is about, or ""
	spans []span
}

// A span is a stretch of a passage with one mark.
type span struct {
	mark mark
	text string
	// standIn, if set, is what a format that has little room shows in place of the text.
	standIn string
}

type mark int

const (
	plain   mark = iota
	kept         // in both wordings of a text that changed
	removed      // only in the old one
	added        // only in the new one
)

func plainPassage(depth int, label, text string) passage {
	return passage{depth, label, []span{{text: text}}}
}

// isDiff reports whether the passage has two wordings.
func (p passage) isDiff() bool { return len(p.spans) > 0 && p.spans[0].mark != plain }

// A composer turns values into passages. It remembers what it has shown, so that a report says nothing twice.
type composer struct {
	verbose bool            // fold nothing
	folded  bool            // something was
	seen    map[string]bool // nil if each text is to be shown wherever it stands
	recent  []string        // what has been seen since the last card began

	policy, policyOf string // the last one that was shown, and its tool
}

func newComposer(verbose bool) *composer {
	if verbose {
		return &composer{verbose: true}
	}
	return &composer{seen: make(map[string]bool)}
}

// repeats reports whether something has been shown before, and notes that it now has.
func (c *composer) repeats(key string) bool {
	isRepeat := c.seen[key]
	c.folded = c.folded || isRepeat
	c.note(key)
	return isRepeat
}

func (c *composer) note(key string) {
	if c.seen != nil && !c.seen[key] {
		c.seen[key] = true
		c.recent = append(c.recent, key)
	}
}

// retract forgets the last card, which its format has left out.
func (c *composer) retract() {
	for _, key := range c.recent {
		delete(c.seen, key)
	}
	c.policy = ""
}

const repeated = "(repeated)"

// sentences returns a text with a stand-in for each run of sentences that have been shown before.
func (c *composer) sentences(m mark, text string) (spans []span) {
	start, end := 0, 0 // of the run so far
	standIn := ""
	flush := func() {
		if standIn != "" {
			standIn += trailingSpace(text[start:end])
		}
		if end > start {
			spans = append(spans, span{m, text[start:end], standIn})
		}
		start = end
		standIn = ""
	}
	for sentence := range prose.Sentences(text) {
		key := prose.Key(sentence)
		isRepeat := isFoldable(key) && c.repeats(key)
		if isRepeat != (standIn != "") {
			flush()
		}
		if isRepeat && standIn == "" {
			standIn = firstWords(key, 2) + "…" + repeated
		}
		end += len(sentence)
	}
	flush()
	return spans
}

// isFoldable reports whether a sentence is longer than its stand-in would be.
func isFoldable(key string) bool { return strings.Count(key, " ") >= 3 || len(key) > 40 }

// firstWords returns the first n words of a text with single spaces, or less if they are long.
func firstWords(key string, n int) string {
	const longestWord = 12 // bytes, on average
	start, _ := prose.Start(key, n*longestWord)
	words := strings.SplitN(start, " ", n+1)
	return strings.Join(words[:min(len(words), n)], " ")
}

const spaces = " \t\r\n"

func trailingSpace(text string) string { return text[len(strings.TrimRight(text, spaces)):] }
