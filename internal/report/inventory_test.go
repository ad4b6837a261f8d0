package report_test

import (
	"bytes"
	"encoding/csv"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/inventory"
	"github.com/mcpctl/mcpctl/internal/report"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/state"
)

func FuzzAnInventoryIsInert(f *testing.F) {
	for _, text := range append(testdraw.Mutants("=1+1\";\"@a\t-2,+3\r\n::error::x\x1b[2J\u202e; ＝x", 40), "1e5", "1/2", "50%", "TRUE", " 007", "\u00a0=x") {
		f.Add(text)
	}
	runs := regexp.MustCompile(`(^|;)[\s\pZ"]*[-=+@＝]|^ *\d+(\.\d+)?(e\d\d?)?$|^(1/2|50%|TRUE)$`)
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "?")
		inv := inventory.Of(&state.Lock{Servers: map[string]*state.Server{"s": {
			Launch:   state.Launch{Stdio: &state.Stdio{Command: text, Args: []state.Template{state.Template(text)}}},
			Pins:     state.Pins{Package: state.Package{Spec: "p", Name: text, Version: text}},
			Options:  state.Options{Owner: text},
			Policies: map[string]state.Policy{text: {Reason: text, Groups: []string{text}}},
			Catalog:  state.Catalog{Tools: state.Definitions{text: exact.Object(exact.String(text).Named("name")).Raw}},
		}}}, time.Now())
		inv.Tools[0].Approved = &inventory.Commit{ID: "a1", Author: text, Subject: text}
		for _, format := range []report.Format{report.Text, report.JSON, report.CSV} {
			out := report.Inventory(inv, format, report.Options{Width: 80})
			isHidden := func(r rune) bool { return r != '\n' && hidden.Is(r) }
			if bytes.ContainsFunc(out, isHidden) || regexp.MustCompile(`(?m)^\s*::`).Match(out) {
				t.Errorf("%s is not inert:\n%q", format, out)
			}
		}
		rows, err := csv.NewReader(bytes.NewReader(report.Inventory(inv, report.CSV, report.Options{}))).ReadAll()
		if err != nil || len(rows) != 2 {
			t.Fatalf("%d rows, %v", len(rows), err)
		}
		for i, cell := range rows[1] {
			if runs.MatchString(cell) {
				t.Errorf("%s is %q", rows[0][i], cell)
			}
		}
	})
}
