package report

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/internal/text/words"
	"github.com/mcpctl/mcpctl/plan"
)

const (
	// A GitHub comment holds 65,536 characters. The rest is for the headings,
	// the note on what was left out, and a line that the poster may add.
	markdownBudget = 61_000
	markdownWidth  = 110
)

// A block is a part of a report that is shown whole or not at all.
type block struct {
	heading string
	entry   *entry // nil for what is not a change
	rank    int
	text    string
	write   func(*printer)
}

// markdown puts all that a server wrote inside code blocks, where it can be no
// link, image, mention or HTML.
func markdown(p *plan.Plan, opts Options) []byte {
	opts.Color = false
	opts.Width = markdownWidth
	blocks := markdownBlocks(p, opts.Verbose)

	room := markdownBudget
	var omitted []*block
	byRank := func(a, b *block) int { return cmp.Compare(b.rank, a.rank) }
	for _, b := range slices.SortedStableFunc(slices.Values(blocks), byRank) {
		const smallest = 100
		if room > smallest {
			w := &printer{Options: opts}
			b.write(w)
			b.text = fenced(w.String())
		}
		if b.text == "" || len(b.text) > room {
			b.text = ""
			omitted = append(omitted, b)
		}
		room -= len(b.text)
	}

	var out bytes.Buffer
	fmt.Fprintf(&out, "### mcpctl plan\n\n**%s**\n", verdict(p))
	if lines := totals(p); lines != nil {
		fmt.Fprintf(&out, "\n%s\n", strings.Join(lines, " "))
	}
	if omitted != nil {
		out.WriteString(omissions(omitted))
	}
	last := ""
	for _, b := range blocks {
		if b.text != "" && b.heading != last {
			fmt.Fprintf(&out, "\n#### %s\n", b.heading)
			last = b.heading
		}
		out.WriteString(b.text)
	}
	return out.Bytes()
}

func markdownBlocks(p *plan.Plan, verbose bool) (blocks []*block) {
	first := plan.Never.Urgency()
	add := func(heading string, rank int, write func(*printer)) {
		blocks = append(blocks, &block{heading: heading, rank: rank, write: write})
	}
	for _, h := range p.Held {
		add("Not checked", first, func(w *printer) { w.unchecked(&plan.Plan{Held: []plan.Held{h}}) })
	}
	for _, e := range p.Errors {
		add("Not checked", plan.Critical.Urgency(), func(w *printer) { w.unchecked(&plan.Plan{Errors: []plan.Failure{e}}) })
	}
	var notes []string
	for _, part := range append(approvalsOf(p), approval{Plan: p}) {
		l := arrange(part.Plan, verbose)
		blocks = append(blocks, entryBlocks(l, part.heading)...)
		notes = append(notes, l.foldedLine())
	}
	notes = append(notes, standingLines(p.Standing)...)
	for _, c := range p.Context[:min(len(p.Context), 10)] {
		notes = append(notes, context(c))
	}
	if len(p.Skipped) > 0 {
		notes = append(notes, "Skipped: "+hidden.Escape(list(p.Skipped, 200))+".")
	}
	notes = slices.DeleteFunc(notes, func(note string) bool { return note == "" })
	if len(notes) > 0 {
		add("Notes", plan.Critical.Urgency(), func(w *printer) { w.prose("  ", strings.Join(notes, "\n")) })
	}
	return blocks
}

// entryBlocks puts what is critical first. Without a heading for them all, each goes under that of its section.
func entryBlocks(l layout, common string) (blocks []*block) {
	for _, e := range l.entries {
		own := heading(e.change.Section())
		if e.risk() == plan.Critical {
			own = "Critical"
		}
		write := func(w *printer) { w.entry(e) }
		blocks = append(blocks, &block{heading: cmp.Or(common, own), entry: e, rank: e.urgency(), write: write})
	}
	slices.SortStableFunc(blocks, func(a, b *block) int {
		return cmp.Compare(max(b.entry.risk(), plan.High), max(a.entry.risk(), plan.High))
	})
	return blocks
}

func omissions(omitted []*block) string {
	var entries []*entry
	var names []string
	for _, b := range omitted {
		if b.entry != nil {
			name := b.entry.subject()
			entries = append(entries, b.entry)
			names = append(names, strings.ToValidUTF8(name[:min(len(name), 80)], ""))
		}
	}
	note := fmt.Sprintf("\n**Left out to fit a comment: %s", words.Count(len(omitted), "item"))
	if entries != nil {
		note += " (" + byRisk(entries, (*entry).risk) + ")"
	}
	note += ".** `mcpctl plan`, or `mcpctl show` on the saved plan, prints everything.\n"
	if entries == nil {
		return note
	}
	w := &printer{Options: Options{Width: markdownWidth}}
	w.wrap("  ", list(names, 15))
	return note + fenced(w.String())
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
