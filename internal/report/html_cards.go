package report

import (
	"iter"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/plan"
)

func (w *page) cards(l *layout) {
	heading := ""
	w.printf("<main>")
	for _, part := range l.parts {
		for e, card := range w.cardsOf(part.entries, l.verbose) {
			if part.headingOf(e) != heading {
				if heading != "" {
					w.printf("</section>")
				}
				heading = part.headingOf(e)
				w.printf("<section><h2>%s</h2>\n", heading)
			}
			w.Write(card)
		}
	}
	if heading != "" {
		w.printf("</section>")
	}
	w.printf("</main>\n")
}

// cardsOf writes each card by itself. A filter may hide the one that had a text first, so nothing counts as a repeat.
func (w *page) cardsOf(entries []*entry, verbose bool) iter.Seq2[*entry, []byte] {
	const atOnce = 512
	return func(yield func(*entry, []byte) bool) {
		for some := range slices.Chunk(entries, atOnce) {
			cards := make([]page, len(some))
			rescue.Range(len(some), func(i int) {
				afresh := composer{verbose: verbose}
				cards[i].anchors = w.anchors
				cards[i].card(afresh.card(some[i]), verbose)
			})
			for i, e := range some {
				if !yield(e, cards[i].Bytes()) {
					return
				}
			}
		}
	}
}

func (w *page) card(k card, verbose bool) {
	kinds := []string{string(k.change.Kind)}
	for _, kind := range k.highlights {
		kinds = append(kinds, string(kind))
	}
	w.printf(`<article id="c%d" data-server="%s" data-kinds="%s" data-risk="%d"><h3>%s %s `,
		w.anchors[k.entry], k.change.Server, strings.Join(kinds, " "), int(k.risk()), symbolOf(k.change.Action), k.subject())
	w.rank(k.risk(), k.breaks())
	for _, kind := range k.highlights {
		w.printf(` <b class="kind" data-tag="%s">%[1]s</b>`, kind)
	}
	w.printf(" <small>%s</small></h3>", k.gist)
	w.paragraphs(k.remarks)
	for _, f := range k.findings {
		w.printf(`<p class="finding">! %s `, f.Rule)
		w.rank(f.Risk, false)
		w.printf(" %s</p>", f.Message)
	}
	w.passages("quoted", k.body)
	if definition := k.definition(); definition != nil && !verbose && k.body != nil {
		w.printf("<details><summary>The whole definition</summary><div class=\"quoted\">%s</div></details>",
			string(exact.Indent(definition)))
	}
	for _, r := range k.rows {
		w.row(r)
	}
	w.printf("</article>\n")
}

func (w *page) rank(risk plan.Risk, breaking bool) {
	w.printf(`<b class="%s">%s</b>`, risk, rank(risk, breaking))
}

func (w *page) row(r *row) {
	w.printf("<h4>%s <code>%s</code> %s ", symbolOf(r.action), r.place(), r.rule)
	w.rank(r.risk, r.breaking)
	w.printf(" <code>%s</code></h4>", r.values)
	switch {
	case r.old != nil:
		w.printf(`<div class="sides">`)
		w.passages("old", r.old)
		w.passages("new", r.now)
		w.printf("</div>")
	case len(r.now) == 1 && r.now[0].isDiff():
		w.printf(`<div class="sides">`)
		w.wording("old", r.now[0], removed, "del")
		w.wording("new", r.now[0], added, "ins")
		w.printf("</div>")
	default:
		w.passages("quoted", r.now)
	}
	if r.message != "" {
		w.printf("<p>%s</p>", r.message)
	}
}

// wording writes one side of a word diff.
func (w *page) wording(class markup, p passage, own mark, tag markup) {
	w.printf(`<div class="%s">`, class)
	var run strings.Builder // of kept spans, which are escaped as one
	for _, s := range p.spans {
		switch s.mark {
		case kept:
			run.WriteString(s.text)
		case own:
			w.printf("%s<%s>%s</%[2]s>", run.String(), tag, s.text)
			run.Reset()
		}
	}
	w.printf("%s</div>", run.String())
}

func (w *page) passages(class markup, all []passage) {
	if len(all) == 0 {
		return
	}
	w.printf(`<div class="%s">`, class)
	for _, p := range all {
		var text strings.Builder
		for _, s := range p.spans {
			text.WriteString(s.text)
		}
		w.printf("<p>%s", strings.Repeat("  ", p.depth))
		if p.label != "" {
			w.printf("<i>%s</i> ", p.label)
		}
		w.printf("%s</p>", text.String())
	}
	w.printf("</div>")
}
