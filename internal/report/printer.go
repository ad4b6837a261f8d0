package report

import (
	"bytes"
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/mcpctl/mcpctl/internal/text/hidden"
)

// A printer writes lines. Whatever a server wrote goes behind a gutter, or in quotes.
type printer struct {
	bytes.Buffer
	Options
	marking bool // a word diff is being written
}

// paragraph writes lines with a blank one between them and what came before.
func (w *printer) paragraph(lines ...string) {
	if w.Len() > 0 && len(lines) > 0 {
		w.WriteByte('\n')
	}
	for _, line := range lines {
		w.line(line)
	}
}

func (w *printer) line(parts ...string) {
	for _, part := range parts {
		w.WriteString(part)
	}
	w.WriteByte('\n')
}

// passages writes each behind the gutter, with its later lines further in than its label.
func (w *printer) passages(gutter string, all []passage) {
	for _, p := range all {
		first := gutter + strings.Repeat("  ", p.depth)
		later := first
		text := p.marked()
		if p.label != "" {
			text = strings.TrimSuffix(p.label+" "+text, " ")
			later += "  "
		}
		w.marking = p.isDiff()
		for line := range strings.SplitSeq(text, "\n") {
			// Blank lines say nothing, and enough of them push what follows out of sight.
			if w.Verbose || strings.Trim(line, " ") != "" {
				w.wrap(first, hidden.Escape(line))
				first = later
			}
		}
		w.marking = false
	}
}

// The markers of "git diff --word-diff". Where a text has one itself, it is broken
// with a backslash, or new words could pass for removed ones.
var (
	unmark = strings.NewReplacer("[-", `[\-`, "-]", `-\]`, "{+", `{\+`, "+}", `+\}`)
	colors = strings.NewReplacer("[-", red+"[-", "-]", "-]"+reset, "{+", green+"{+", "+}", "+}"+reset)
)

// marked returns the text of a passage, with its stand-ins and the markers of a word diff.
func (p passage) marked() string {
	var b strings.Builder
	for spans := p.spans; len(spans) > 0; {
		m := spans[0].mark
		var run strings.Builder
		for len(spans) > 0 && spans[0].mark == m {
			run.WriteString(cmp.Or(spans[0].standIn, spans[0].text))
			spans = spans[1:]
		}
		text := run.String()
		if m != plain {
			text = unmark.Replace(text)
		}
		if m >= removed && strings.TrimSpace(text) == "" {
			text = hidden.Escape(text) // else a changed line break would not show
		}
		markers := [...][2]string{removed: {"[-", "-]"}, added: {"{+", "+}"}}[m]
		b.WriteString(markers[0] + text + markers[1])
	}
	return b.String()
}

// highlight colours the markers in a line of a word diff.
func (w *printer) highlight(line string) string {
	if !w.marking || !w.Color {
		return line
	}
	return colors.Replace(line)
}

// prose writes text of any origin, each of its lines behind the gutter.
func (w *printer) prose(gutter, text string) {
	for line := range strings.SplitSeq(text, "\n") {
		w.wrap(gutter, hidden.Escape(line))
	}
}

// wrap writes one escaped line. A terminal's own wrapping would put a server's
// words in the first column, and a code block would hide them off to the right.
func (w *printer) wrap(gutter, line string) { w.hang(gutter, gutter, line) }

// hang is [printer.wrap] with another gutter for the first line.
func (w *printer) hang(first, later, line string) {
	room := max(w.Width-len(later), 30)
	for w.Width > 0 && len(line) > room {
		cut := strings.LastIndexByte(line[:room+1], ' ')
		if cut < room/2 {
			cut = room
			for !utf8.RuneStart(line[cut]) {
				cut--
			}
			// A style must stay in one piece.
			if style := strings.LastIndexByte(line[:cut], '\x1b'); style > 0 && cut-style < len(red) {
				cut = style
			}
		}
		w.line(first, w.highlight(line[:cut]))
		first = later
		line = strings.TrimLeft(line[cut:], " ")
	}
	if line == "" {
		first = strings.TrimRight(first, " ")
	}
	w.line(first, w.highlight(line))
}

// ANSI styles.
const (
	bold   = "\x1b[1m"
	red    = "\x1b[31m"
	green  = "\x1b[32m"
	yellow = "\x1b[33m"
	reset  = "\x1b[0m"
)

func (w *printer) paint(style, s string) string {
	if !w.Color {
		return s
	}
	return style + s + reset
}
