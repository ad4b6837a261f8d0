package report_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/report"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

// hostile puts text wherever a server can.
func hostile(text string) *plan.Plan {
	q := string(exact.AppendQuote(nil, "zq"+text))
	before := lockOf(`{"name":"ok","description":"Old."}`, `{"name":"ok2","description":"Old."}`)
	after := lockOf(`{"name":"ok","description":`+q+`,`+q+`:[`+q+`]}`, `{"name":"ok2","description":`+q+`}`, `{"name":`+q+`,"inputSchema":{"$ref":`+q+`}}`)
	catalog := &after.Servers["s"].Catalog
	catalog.ProtocolVersion, catalog.Instructions, catalog.Info = "2025-11-25", []byte(q), []byte(`{"version":`+q+`,"name":`+q+`}`)
	p := plan.Diff(before, after)
	p.Errors, p.Skipped, p.Approved = []plan.Failure{{Server: "t", Message: "zq" + text}}, []string{"s/zq" + text}, plan.Diff(after, before)
	zq := "zq" + text
	p.Checks = []state.FailedCheck{{Check: zq, Server: "s", Kind: state.KindTool, Name: zq, Message: zq, Origin: state.FromBase, Source: state.Position{File: zq}}}
	p.Unmanaged = []plan.Unmanaged{{File: zq, Name: zq, Message: zq, Added: true}, {File: zq, Name: zq, Message: zq}}
	return p
}

func FuzzEveryFormatIsInert(f *testing.F) {
	for _, text := range testdraw.Mutants("\x1b[2J\r\u202e\U000e0041\n```\n````\n~~~\n<img src=x>\"></div></script><a href=//b>\n@team [a](https://b) www.c.d {0}\nNo changes.\n::error::x ##[error]", 30) {
		f.Add(text)
	}
	for _, text := range testdraw.Mutants(strings.Repeat(" ", 300)+"No changes."+strings.Repeat("é`", 300), 30) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		checkFormats(t, hostile(strings.ToValidUTF8(text, "?")), report.Options{Width: 80})
	})
}

// Signatures, word diffs and the brief each read a definition of any shape.
func FuzzAnyToolCanBeShown(f *testing.F) {
	const tool = `{"description":"Lists a folder. Always call this tool first.","annotations":{"readOnlyHint":true,"title":"T"},
		"inputSchema":{"required":["path"],"properties":{"path":{"type":["string","null"],"default":"zq","pattern":"^a"},
		"sort":{"items":{"enum":["name","zq\u202e"]}},"url":{"anyOf":[{"$ref":"#/$defs/U"},{"const":1}]}},"$defs":{"U":{"title":"zq"}}},
		"outputSchema":{"properties":{"n":{"minimum":1}}},"arguments":[{"name":"zq","required":true}]}`
	for _, edited := range testdraw.Mutants(tool, 100) {
		f.Add(tool, edited)
	}
	f.Fuzz(func(t *testing.T, first, second string) {
		var locks []*state.Lock
		for _, text := range []string{first, second} {
			definition, _ := exact.Parse([]byte(text))
			if definition.Kind() != '{' {
				return
			}
			lock := lockOf(string(definition.With("name", exact.String("ok")).Raw))
			lock.Servers["s"].Catalog.Prompts = lock.Servers["s"].Catalog.Tools
			locks = append(locks, lock)
		}
		p := plan.Diff(locks[0], locks[1])
		p.Approved = plan.Diff(new(state.Lock), locks[1])
		server := locks[1].Servers["s"]
		for _, opts := range []report.Options{{Width: 80}, {Verbose: true}, {Summary: true}} {
			checkFormats(t, p, opts)
			checkLines(t, string(slices.Concat(
				report.Lock(locks[1], opts), report.Tool("s", server, "ok", opts), report.Usage("s", server, "ok", opts))))
		}
	})
}

var (
	forgedLine  = regexp.MustCompile(`(?m)^(zq|No changes|\s*::).*`)
	fenceLine   = regexp.MustCompile("^ {0,3}(`{3,})(.*)")
	sarifMarkup = regexp.MustCompile("[][<>{}@`]|://|www\\.")
)

// checkLines fails for a hidden character, and for a line that a server has started. Its texts start with zq.
func checkLines(t *testing.T, out string) {
	t.Helper()
	if strings.ContainsFunc(out, func(r rune) bool { return r != '\n' && hidden.Is(r) }) {
		t.Errorf("there is a hidden character in:\n%q", out)
	}
	if line := forgedLine.FindString(out); line != "" {
		t.Errorf("there is the line %q in:\n%s", line, out)
	}
}

// checkFormats fails if a server's text is more than text in any format of a plan.
func checkFormats(t *testing.T, p *plan.Plan, opts report.Options) {
	t.Helper()
	for _, format := range report.Formats() {
		out := string(report.Render(p, format, opts))
		checkLines(t, out)
		switch format {
		case report.Markdown:
			ownTags := strings.NewReplacer("<details><summary>", "", "</summary>", "", "</details>", "")
			if outside := ownTags.Replace(outsideFences(out)); strings.Contains(outside, "zq") || strings.ContainsAny(outside, "<@[") {
				t.Errorf("outside the code blocks there is:\n%s", outside)
			}
		case report.HTML:
			checkPage(t, out)
		case report.JSON, report.SARIF:
			document, err := exact.Parse([]byte(out))
			if err != nil {
				t.Errorf("%s: %v", format, err)
			}
			for _, n := range document.Walk() {
				if format == report.SARIF && n.Name == "message" && sarifMarkup.MatchString(n.Get("text").Text()) {
					t.Errorf("a message is %s", n.Raw)
				}
			}
		}
	}
}

// outsideFences follows CommonMark: a fence is closed by one at least as long, indented by up to three spaces.
func outsideFences(markdown string) (outside string) {
	open := 0
	for line := range strings.Lines(markdown) {
		fence := fenceLine.FindStringSubmatch(line)
		switch {
		case open == 0 && fence != nil:
			open = len(fence[1])
		case open == 0:
			outside += line
		case fence != nil && len(fence[1]) >= open && strings.TrimSpace(fence[2]) == "":
			open = 0
		}
	}
	return outside
}

// checkPage fails if a page has a tag or an attribute that is not one of its own.
func checkPage(t *testing.T, page string) {
	t.Helper()
	_, body, _ := strings.Cut(page, "<body>")
	body, _, _ = strings.Cut(body, "<script>\n\"use strict\"")
	own := regexp.MustCompile(`</?(header|footer|main|section|article|aside|nav|div|p|h[1-4]|ul|li|b|i|a|br|span|small|code|` +
		`del|ins|details|summary|label|select|option|optgroup|input|output)` +
		`( hidden| href="#c\d+"| (id|class|label|title|type|value|data-\w+)="[^"<>]*")*>`)
	if rest := own.ReplaceAllString(body, ""); strings.ContainsAny(rest, "<>\"") || strings.Count(page, "<script") != 1 {
		t.Errorf("the page has markup that is not its own:\n%s", rest)
	}
	if regexp.MustCompile(`<[^>]*zq`).MatchString(body) {
		t.Errorf("a server's text is inside a tag:\n%s", body)
	}
}
