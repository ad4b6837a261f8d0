package report

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html"
	"maps"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

// The page's own style and script. Its policy names them by their digests, and permits nothing else.
var (
	//go:embed html.css
	pageStyle string
	//go:embed html.js
	pageScript string
)

// A page writes HTML. Every string reaches it through [page.printf], which escapes it.
type page struct {
	bytes.Buffer
	anchors map[*entry]int
}

// markup is HTML that is written as it is.
type markup string

// printf escapes each argument that is not [markup] or a number.
func (w *page) printf(format string, args ...any) {
	for i, arg := range args {
		switch arg.(type) {
		case markup, int:
		default:
			args[i] = escapeHTML(fmt.Sprint(arg))
		}
	}
	fmt.Fprintf(w, format, args...)
}

// escapeHTML keeps the lines of a text, and makes every other character visible and inert.
func escapeHTML(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = html.EscapeString(hidden.Escape(line))
	}
	return strings.Join(lines, "<br>")
}

func sourceDigest(source string) markup {
	sum := sha256.Sum256([]byte(source))
	return markup("'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'")
}

// htmlPage returns one file that needs no other. It has room, and a filter may hide
// any card, so it shows each text in full where other formats have a stand-in.
func htmlPage(p *plan.Plan, opts Options) []byte {
	l := newLayout(p, opts)
	w := &page{anchors: make(map[*entry]int)}
	for _, part := range l.parts {
		for _, e := range part.entries {
			w.anchors[e] = len(w.anchors)
		}
	}
	w.printf(`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; style-src %s; script-src %s; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>mcpctl plan</title><style>%s</style></head>
<body><header><p>mcpctl plan</p><h1>%s</h1></header>
`, sourceDigest(pageStyle), sourceDigest(pageScript), markup(pageStyle), verdict(p))
	w.brief(l)
	w.unchecked(p)
	for _, c := range failedChecks(p.Checks, opts.Verbose) {
		w.failedCheck(c)
	}
	for _, u := range addedUnmanaged(p) {
		w.unmanaged(u)
	}
	w.filters()
	w.cards(l)
	w.printf("<footer>")
	w.paragraphs(l.notes(0))
	w.printf("</footer>\n<script>%s</script></body></html>\n", markup(pageScript))
	return w.Bytes()
}

func (w *page) paragraphs(lines []string) {
	for _, line := range lines {
		w.printf("<p>%s</p>\n", line)
	}
}

func (w *page) brief(l *layout) {
	w.printf(`<section id="brief">`)
	if l.brief.points != nil {
		w.printf("<h2>%s</h2><ul>\n", briefHeading)
		for _, p := range l.brief.points {
			link := func(item itemKey, name string) string {
				if e := l.parts[p.part].first[item]; e != nil {
					return fmt.Sprintf(`<a href="#c%d">%s</a>`, w.anchors[e], name)
				}
				return name
			}
			w.printf(`<li><b class="kind" data-tag="%s">%[1]s</b> <span>%s</span></li>`+"\n",
				p.tag(), markup(p.sentence(escapeHTML, link)))
		}
		w.printf("</ul>")
	}
	w.paragraphs(l.numbers())
	w.printf("</section>\n")
}

func (w *page) unchecked(p *plan.Plan) {
	for _, h := range p.Held {
		w.printf("<aside><h3>held server %s</h3><p>%s</p><p>%s</p></aside>\n", Name(h.Server), h.Message, release(h))
	}
	for _, e := range p.Errors {
		w.printf(`<aside><h3>not checked server %s</h3><div class="quoted">%s</div></aside>`+"\n", Name(e.Server), e.Message)
	}
}

// filters offers only the choices that some card has. The script shows them.
func (w *page) filters() {
	if len(w.anchors) == 0 {
		return
	}
	servers := make(map[string]bool)
	items := make(map[state.Kind]bool)
	highlights := make(map[plan.HighlightKind]bool)
	for e := range w.anchors {
		servers[e.change.Server] = true
		items[e.change.Kind] = true
		for _, kind := range e.highlights {
			highlights[kind] = true
		}
	}
	const all = `<option value="">all</option>`
	w.printf(`<nav hidden><label>Server <select id="server">` + all)
	for _, server := range slices.Sorted(maps.Keys(servers)) {
		w.printf("<option>%s</option>", server)
	}
	w.printf(`</select></label><label>Kind <select id="kind">` + all + `<optgroup label="Highlight">`)
	for _, kind := range plan.HighlightKinds() {
		if highlights[kind] {
			w.printf(`<option title="%s">%s</option>`, kind.Summary(), kind)
		}
	}
	w.printf(`</optgroup><optgroup label="Item">`)
	for _, kind := range slices.Sorted(maps.Keys(items)) {
		w.printf("<option>%s</option>", kind)
	}
	w.printf(`</optgroup></select></label><label>Risk <select id="risk">` + all)
	for risk := plan.Low; risk <= plan.Critical; risk++ {
		w.printf(`<option value="%d">%s or more</option>`, int(risk), risk)
	}
	w.printf(`</select></label><label>Text <input id="text" type="search"></label><output></output></nav>` + "\n")
}
