package report

import (
	"slices"
	"strings"
	"unicode"

	"github.com/mcpctl/mcpctl/internal/text/edits"
	"github.com/mcpctl/mcpctl/internal/text/prose"
)

// shortText is the length up to which old or unchanged words are quicker to read than a stand-in.
const shortText = 30

// wordDiff returns a text once, with what was removed and added marked in it.
// Each sentence that differs is there whole, and those that do not are folded.
func (c *composer) wordDiff(before, after string) passage {
	old, now := slices.Collect(prose.Sentences(before)), slices.Collect(prose.Sentences(after))
	var spans []span
	var at, newAt int
	last := edits.Edit{Start: len(old), End: len(old), NewStart: len(now), NewEnd: len(now)}
	for _, e := range append(edits.Between(trimmed(old), trimmed(now)), last) {
		spans = append(spans, c.unchanged(old[at:e.Start], now[newAt:e.NewStart])...)
		spans = append(spans, c.reworded(old[e.Start:e.End], now[e.NewStart:e.NewEnd])...)
		at = e.End
		newAt = e.NewEnd
	}
	return passage{spans: slices.DeleteFunc(spans, func(s span) bool { return s.text == "" })}
}

func trimmed(sentences []string) []string {
	all := make([]string, len(sentences))
	for i, sentence := range sentences {
		all[i] = strings.TrimRight(sentence, spaces)
	}
	return all
}

// unchanged takes sentences that differ at most in the space that follows them.
func (c *composer) unchanged(old, now []string) (spans []span) {
	start := 0
	for i := range now {
		was, is := trailingSpace(old[i]), trailingSpace(now[i])
		if was == is && i < len(now)-1 {
			continue
		}
		text := strings.TrimSuffix(strings.Join(now[start:i+1], ""), is)
		spans = append(spans, c.fold(span{kept, text, "…"}))
		if was == is {
			spans = append(spans, span{mark: kept, text: is})
		} else {
			spans = append(spans, span{mark: removed, text: was}, span{mark: added, text: is})
		}
		start = i + 1
	}
	return spans
}

// fold keeps the stand-in of a span only if the text is long.
func (c *composer) fold(s span) span {
	if c.verbose || len(s.text) <= shortText {
		s.standIn = ""
	} else {
		c.folded = true
	}
	return s
}

// reworded marks the words that differ between two runs of sentences.
// If little is left of the old ones, the new ones are easier to read whole.
func (c *composer) reworded(old, now []string) []span {
	before, after := strings.Join(old, ""), strings.Join(now, "")
	if after == "" {
		// Nothing takes its place, and it may have been a warning.
		return []span{c.fold(span{removed, before, prose.Clip(prose.Key(before), 4*shortText)})}
	}
	spans, common := c.changedWords(before, after)
	isLight := common > 0 && (len(before) <= shortText || 5*common >= 4*len(before))
	if isLight && c.areNew(now) {
		for _, sentence := range now {
			c.noteSentence(prose.Key(sentence), "")
		}
		return spans
	}
	return append([]span{c.fold(span{removed, before, "…"})}, c.sentences(added, after)...)
}

// areNew reports whether none of the sentences has been shown, or stands twice among them.
func (c *composer) areNew(sentences []string) bool {
	keys := make(map[string]bool, len(sentences))
	for _, sentence := range sentences {
		key := prose.Key(sentence)
		if c.seen != nil && isFoldable(key) && (c.seen[key] || keys[key]) {
			return false
		}
		keys[key] = true
	}
	return true
}

// changedWords also returns how many bytes the two texts have in common.
func (c *composer) changedWords(before, after string) (spans []span, common int) {
	if before == "" {
		return nil, 0
	}
	old, now := tokens(before), tokens(after)
	common = len(before)
	at := 0
	for _, e := range merged(edits.Between(old, now), old) {
		gone := strings.Join(old[e.Start:e.End], "")
		spans = append(spans,
			span{mark: kept, text: strings.Join(old[at:e.Start], "")},
			c.fold(span{removed, gone, prose.Clip(gone, shortText)}),
			span{mark: added, text: strings.Join(now[e.NewStart:e.NewEnd], "")})
		common -= len(gone)
		at = e.End
	}
	return append(spans, span{mark: kept, text: strings.Join(old[at:], "")}), common
}

// merged joins edits that only a space or a mark of punctuation keeps apart.
func merged(all []edits.Edit, old []string) (joined []edits.Edit) {
	for _, e := range all {
		if len(joined) > 0 {
			last := &joined[len(joined)-1]
			between := old[last.End:e.Start]
			if len(between) <= 2 && len(strings.Join(between, "")) <= len(", ") {
				last.End = e.End
				last.NewEnd = e.NewEnd
				continue
			}
		}
		joined = append(joined, e)
	}
	return joined
}

// tokens splits text into words, the spaces between them, and the punctuation that ends a word.
func tokens(text string) []string {
	var all []string
	start := 0
	inSpace := false
	for i, r := range text {
		endsWord := strings.ContainsRune(".,;:", r) && (i+1 == len(text) || text[i+1] == ' ' || text[i+1] == '\n')
		isSpace := unicode.IsSpace(r)
		if (isSpace != inSpace || endsWord) && i > start {
			all = append(all, text[start:i])
			start = i
		}
		inSpace = isSpace
	}
	if start < len(text) {
		all = append(all, text[start:])
	}
	return all
}
