package report

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/text/prose"
)

const repeated = "(repeated)"

// sentences returns a text with a stand-in for each run of sentences that have been shown before, in that order.
func (c *composer) sentences(m mark, text string) (spans []span) {
	start, end := 0, 0 // of the run so far
	handle, repeats := "", 0
	flush := func() {
		standIn := ""
		if repeats > 0 {
			standIn = handle + "…" + repeatedTimes(repeats) + trailingSpace(text[start:end])
		}
		if end > start {
			spans = append(spans, span{m, text[start:end], standIn})
		}
		start, repeats = end, 0
	}
	previous := ""
	for sentence := range prose.Sentences(text) {
		key := prose.Key(sentence)
		own := c.recall(key, previous)
		switch {
		case own == "" && repeats > 0:
			flush()
		case own == "":
		case repeats > 0 && c.follows[key] == previous:
			repeats++
		default:
			flush()
			handle, repeats = own, 1
		}
		end += len(sentence)
		previous = key
	}
	flush()
	return spans
}

// recall returns the handle of a sentence that has been shown, and else notes that it now is.
func (c *composer) recall(key, previous string) (handle string) {
	if c.seen == nil || !isFoldable(key) {
		return ""
	}
	if c.seen[key] {
		c.folded = true
		return c.handles.of(key)
	}
	c.noteSentence(key, previous)
	return ""
}

func (c *composer) noteSentence(key, previous string) {
	if c.seen != nil && !c.seen[key] {
		c.note(key)
		c.handles.add(key)
		c.follows[key] = previous
	}
}

// repeatsDefinition reports whether d is the last definition of its name that was shown, so that the name is enough.
func (c *composer) repeatsDefinition(d *exact.Node) bool {
	if c.seen == nil {
		return false
	}
	key := d.Name + exact.Digest(exact.Compact(d.Raw))
	isLatest := c.latest[d.Name] == key
	c.latest[d.Name] = key
	isRepeat := c.repeats(key)
	return isRepeat && isLatest
}

func repeatedTimes(sentences int) string {
	if sentences == 1 {
		return repeated
	}
	return fmt.Sprintf("(repeated×%d)", sentences)
}

// isFoldable reports whether a sentence is longer than its stand-in would be.
func isFoldable(key string) bool { return strings.Count(key, " ") >= 3 || len(key) > 40 }

// handles tell sentences apart by how they start.
// Each start maps to the one sentence that has it, or to "" if several do.
type handles map[string]string

// deepestHandle is the number of words after which two sentences are no longer told apart, and so are not folded.
const deepestHandle = 40

func (h handles) add(key string) {
	end := wordEnd(key, 0)
	for range deepestHandle {
		end = wordEnd(key, end)
		other, taken := h[key[:end]]
		if !taken || other == key {
			h[key[:end]] = key
			return
		}
		h[key[:end]] = ""
		if len(other) > end {
			h[other[:wordEnd(other, end)]] = other
		}
	}
}

// of returns the first two words of a sentence and, if others start alike, the word at which it parts from them.
// It returns "" if there is none.
func (h handles) of(key string) string {
	opening := wordEnd(key, wordEnd(key, 0))
	if h[key[:opening]] == key {
		return key[:opening]
	}
	end := opening
	for range deepestHandle {
		start := end
		end = wordEnd(key, start)
		switch {
		case h[key[:end]] != key:
		case start == opening:
			return key[:end]
		default:
			return key[:opening] + "…" + strings.TrimSpace(key[start:end])
		}
	}
	return ""
}

// wordEnd returns where the word after an offset ends. A long one, as in a script without spaces, counts as several.
func wordEnd(key string, offset int) int {
	const longest = 24 // bytes
	end := min(offset+1, len(key))
	for end < len(key) && key[end] != ' ' && (end-offset < longest || !utf8.RuneStart(key[end])) {
		end++
	}
	return end
}

const spaces = " \t\r\n"

func trailingSpace(text string) string { return text[len(strings.TrimRight(text, spaces)):] }
