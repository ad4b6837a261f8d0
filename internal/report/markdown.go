package report

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/text/prose"
	"github.com/mcpctl/mcpctl/internal/text/words"
	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

const (
	// A GitHub comment holds 65,536 characters. The rest is for the headings,
	// the note on what was left out, and a line that the poster may add.
	markdownBudget = 60_000
	markdownWidth  = 110
	// The brief and the notes may each take this much of the budget.
	markdownShare = markdownBudget / 4

	notChecked = "Not checked"
	critical   = "Critical"
)

// A tier says how late a block is cut.
type tier int

const (
	urgent   tier = iota // what was not checked, what fails, and what is critical
	reaching             // what a model can see or call, and the declarations that decide it
	dormant              // the rest of the catalog
)

// A block is a part of a report that is shown whole or not at all.
type block struct {
	heading string
	tier    tier
	entry   *entry // nil for what is not a change
	write   func(*printer)
	text    string // empty if it is left out
}

// markdown puts all that a server wrote inside code blocks, where it can be no link, image, mention or HTML.
func markdown(p *plan.Plan, opts Options) []byte {
	opts.Color = false
	opts.Width = markdownWidth
	l := newLayout(p, opts)

	var out bytes.Buffer
	fmt.Fprintf(&out, "### mcpctl plan\n\n**%s**\n", verdict(p))
	if l.brief.points != nil {
		w := new(printer) // without a width, so that each point stays one line
		w.points(l.brief.points)
		fmt.Fprintf(&out, "\n#### %s\n%s", briefHeading, fenced(bounded(w.String())))
	}
	out.WriteString(fencedLines(l.numbers()))

	blocks := markdownBlocks(l)
	room := markdownBudget - out.Len() - len(fencedLines(l.notes(mostSkipped)))
	if omitted := fit(l, blocks, room, opts); omitted != nil {
		out.WriteString(omissions(omitted))
	}
	writeSections(&out, slices.DeleteFunc(blocks, func(b *block) bool { return b.text == "" }))
	if notes := l.notes(mostSkipped); notes != nil {
		fmt.Fprintf(&out, "\n#### Notes\n%s", fencedLines(notes))
	}
	return out.Bytes()
}

const mostSkipped = 200

// markdownBlocks returns the blocks in the order in which they are shown.
func markdownBlocks(l *layout) (blocks []*block) {
	for _, h := range l.Held {
		blocks = append(blocks, &block{heading: notChecked, write: func(w *printer) { w.held(h) }})
	}
	for _, e := range l.Errors {
		blocks = append(blocks, &block{heading: notChecked, write: func(w *printer) { w.failure(e) }})
	}
	for _, c := range failedChecks(l.Checks, l.verbose) {
		blocks = append(blocks, &block{heading: "Failed checks", write: func(w *printer) { w.failedCheck(c) }})
	}
	for _, u := range addedUnmanaged(l.Plan) {
		blocks = append(blocks, &block{heading: "Outside the gate", write: func(w *printer) { w.unmanaged(u) }})
	}
	for _, part := range l.parts {
		var first, rest []*block
		for _, e := range part.entries {
			b := &block{heading: part.headingOf(e), tier: reaching, entry: e, write: func(w *printer) { w.card(l.card(e)) }}
			if e.change.Section() == plan.Others && e.change.Kind != state.KindInstructions {
				b.tier = dormant
			}
			if e.risk() < plan.Critical {
				rest = append(rest, b)
				continue
			}
			b.tier = urgent
			b.heading = cmp.Or(part.heading, critical)
			first = append(first, b)
		}
		blocks = slices.Concat(blocks, first, rest)
	}
	return blocks
}

// fit gives a text to the blocks that there is room for, and returns the others. Within a tier,
// those with the most dangerous highlights go first. Nothing dormant stays if anything else is cut.
func fit(l *layout, blocks []*block, room int, opts Options) (omitted []*block) {
	const smallest = 100 // bytes of a block
	byWorth := slices.SortedStableFunc(slices.Values(blocks), func(a, b *block) int {
		return cmp.Or(cmp.Compare(a.tier, b.tier), cmp.Compare(a.entry.danger(), b.entry.danger()))
	})
	for _, b := range byWorth {
		outranked := b.tier == dormant && omitted != nil && omitted[0].tier != dormant
		if room < smallest || outranked {
			omitted = append(omitted, b)
			continue
		}
		w := &printer{Options: opts}
		b.write(w)
		if size := len(fenced(w.String())); size <= room {
			b.text = w.String()
			room -= size
		} else {
			l.retract()
			omitted = append(omitted, b)
		}
	}
	return omitted
}

// writeSections folds all but those that nobody may pass over.
func writeSections(out *bytes.Buffer, blocks []*block) {
	for len(blocks) > 0 {
		heading := blocks[0].heading
		isOpen := blocks[0].tier == urgent
		var texts []string
		for len(blocks) > 0 && blocks[0].heading == heading {
			text := blocks[0].text
			if texts != nil && strings.Count(text, "\n") > 1 {
				text = "\n" + text
			}
			texts = append(texts, text)
			blocks = blocks[1:]
		}
		body := fenced(strings.Join(texts, ""))
		if isOpen {
			fmt.Fprintf(out, "\n#### %s\n%s", heading, body)
		} else {
			fmt.Fprintf(out, "\n<details><summary>%s (%d)</summary>\n%s\n</details>\n", heading, len(texts), body)
		}
	}
}

func omissions(omitted []*block) string {
	const mostNames = 15
	var entries []*entry
	var names []string
	for _, b := range omitted {
		if b.entry != nil {
			entries = append(entries, b.entry)
			names = append(names, prose.Clip(b.entry.subject(), shortValue))
		}
	}
	note := "\n**Left out to fit a comment: " + words.Count(len(omitted), "item")
	if entries != nil {
		note += " (" + byRisk(entries, (*entry).risk) + ")"
	}
	note += ".** `mcpctl plan`, or `mcpctl show` on the saved plan, prints everything.\n"
	if entries == nil {
		return note
	}
	return note + fencedLines([]string{list(names, mostNames)})
}

// fencedLines returns lines that are already escaped as a code block, or nothing if there are none.
func fencedLines(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	w := &printer{Options: Options{Width: markdownWidth}}
	for _, line := range lines {
		w.wrap("  ", line)
	}
	return fenced(bounded(w.String()))
}

// bounded cuts lines that a server's names have swollen, so that they leave room for the changes.
func bounded(lines string) string {
	if len(lines) <= markdownShare {
		return lines
	}
	return lines[:strings.LastIndexByte(lines[:markdownShare], '\n')+1] + "  … (cut to fit a comment)\n"
}

// fenced uses a fence that is longer than any run of backticks in the text.
func fenced(text string) string {
	longest := 2
	run := 0
	for i := range len(text) {
		run++
		if text[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return "\n" + fence + "text\n" + text + fence + "\n"
}
