package report

import (
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/mcpctl/mcpctl/internal/text/hidden"
)

// The markers of "git diff --word-diff". Where a text has one itself, it is broken
// with a backslash, or new words could pass for removed ones.
var (
	unmark = strings.NewReplacer("[-", `[\-`, "-]", `-\]`, "{+", `{\+`, "+}", `+\}`)
	colors = strings.NewReplacer("[-", red+"[-", "-]", "-]"+reset, "{+", green+"{+", "+}", "+}"+reset)
)

// highlight colours the markers in a line of a word diff.
func (w *printer) highlight(line string) string {
	if !w.marking || !w.Color {
		return line
	}
	return colors.Replace(line)
}

// wordDiff writes a text once, with the words that were removed and added marked in it.
func (w *printer) wordDiff(gutter, before, after string) {
	old, now := tokens(before), tokens(after)
	edits := merged(lcs.DiffLines(old, now), old)
	kept := len(before)
	for _, e := range edits {
		kept -= len(strings.Join(old[e.Start:e.End], ""))
	}

	var b strings.Builder
	mark := func(open string, words []string, end string) {
		text := unmark.Replace(strings.Join(words, ""))
		if strings.TrimSpace(text) == "" {
			text = hidden.Escape(text) // else a changed line break would not show
		}
		if text != "" {
			b.WriteString(open + text + end)
		}
	}
	if kept*3 < min(len(before), len(after)) {
		// So little is left that the two are easier to read whole.
		mark("[-", old, "-]\n")
		mark("{+", now, "+}")
	} else {
		position := 0
		for _, e := range edits {
			b.WriteString(w.unchanged(old[position:e.Start], position > 0 || b.Len() > 0, true))
			mark("[-", old[e.Start:e.End], "-]")
			mark("{+", now[e.ReplStart:e.ReplEnd], "+}")
			position = e.End
		}
		b.WriteString(w.unchanged(old[position:], true, false))
	}
	w.marking = true
	w.prose(gutter, strings.TrimSuffix(b.String(), "\n"))
	w.marking = false
}

// unchanged keeps, of a long stretch, only the words next to an edit.
func (w *printer) unchanged(words []string, afterEdit, beforeEdit bool) string {
	const context = 2 * 15 // words and the spaces between them
	if !w.Verbose && len(words) > 3*context {
		var head, tail []string
		if afterEdit {
			head = words[:context]
		}
		if beforeEdit {
			tail = words[len(words)-context:]
		}
		words = []string{
			strings.TrimRight(strings.Join(head, ""), " "),
			"…",
			strings.TrimLeft(strings.Join(tail, ""), " "),
		}
	}
	return unmark.Replace(strings.Join(words, ""))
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

// merged joins edits that only a space or a very short word keeps apart.
func merged(edits []lcs.Diff, old []string) []lcs.Diff {
	var all []lcs.Diff
	for _, e := range edits {
		if len(all) > 0 {
			last := &all[len(all)-1]
			between := old[last.End:e.Start]
			if len(between) <= 3 && len(strings.Join(between, "")) <= len(" the ") {
				last.End = e.End
				last.ReplEnd = e.ReplEnd
				continue
			}
		}
		all = append(all, e)
	}
	return all
}
