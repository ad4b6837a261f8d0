package report

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"regexp"
	"slices"
	"sync"

	"github.com/mcpctl/mcpctl/internal/inventory"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/internal/text/lazy"
	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

// CSV is a format of an inventory alone.
const CSV Format = "csv"

// inventoryCSV has a row for each allowed tool, and one for each server that has none.
func inventoryCSV(inv *inventory.Inventory) []byte {
	ofTool := []string{
		"tool", "effects", "limits", "confirm", "groups", "reason", "expires", "expired", "findings",
		"commit", "commit_date", "commit_author",
	}
	ofServer := []string{
		"owner", "transport", "launch", "package", "version", "pinned", "credentials", "sandbox", "also",
		"server_findings", "server_commit", "server_commit_date", "server_commit_author",
	}
	rows := [][]string{slices.Concat([]string{"server"}, ofTool, ofServer)}
	tools, findings := toolsByServer(inv), findingsByItem(inv)
	for _, s := range inv.Servers {
		name, server := cells(s.Name), serverCells(s, findings[itemKey{server: s.Name}])
		if tools[s.Name] == nil {
			rows = append(rows, slices.Concat(name, make([]string, len(ofTool)), server))
		}
		for _, t := range tools[s.Name] {
			tool := toolCells(t, findings[itemKey{t.Server, state.KindTool, t.Name}])
			rows = append(rows, slices.Concat(name, tool, server))
		}
	}
	var out bytes.Buffer
	_ = csv.NewWriter(&out).WriteAll(rows) // a buffer takes all
	return out.Bytes()
}

func toolCells(t *inventory.Tool, findings []plan.Finding) []string {
	c := cmp.Or(t.Approved, new(inventory.Commit))
	return cells(t.Name, effectsOf(t), limitsOf(t.Policy), yesOrNo(t.Confirm), groupsOf(t.Policy), t.Reason,
		string(t.Expires), yesOrNo(t.Expired), rulesOf(findings), c.ID, string(c.Date), c.Author)
}

func serverCells(s *inventory.Server, findings []plan.Finding) []string {
	c := cmp.Or(s.Approved, new(inventory.Commit))
	return cells(s.Owner, s.Transport, launchOf(s), s.Package, s.Version, yesOrNo(s.Pinned), names(s.Credentials),
		sandboxOf(s), besidesTools(s), rulesOf(findings), c.ID, string(c.Date), c.Author)
}

func yesOrNo(b bool) string {
	if b {
		return "yes"
	}
	return "no"
}

func rulesOf(findings []plan.Finding) string {
	var rules []plan.RuleID
	for _, f := range findings {
		rules = append(rules, f.Rule)
	}
	slices.Sort(rules)
	return names(slices.Compact(rules))
}

// formulaStart also looks after each semicolon, where a spreadsheet in many countries starts a new cell.
var formulaStart = lazy.Regexp(`(^|;)([\s\pZ"]*[=+\-@＝＋－＠])`)

// readsAsValue matches what a spreadsheet turns into a number, a time, a day or a truth value.
var readsAsValue = sync.OnceValue(func() *regexp.Regexp {
	const number = `\PL*\d\PL*(e[-+]?\d+|[ap]m)?`
	const day = `[-/ \d]*(jan|feb|march|mar|april|apr|may|june?|july?|aug|sept?|oct|nov|dec)[-/, \d]*`
	return regexp.MustCompile(`(?i)^\s*(true|false|` + number + `|` + day + `)\s*$`)
})

// cells returns texts as a spreadsheet keeps them. What it would run as a formula, or turn into a value, gets an
// apostrophe, and no cell has a line break or a tab. A day that is written as the lock writes one may become a day.
func cells(texts ...string) []string {
	for i, text := range texts {
		text = formulaStart().ReplaceAllString(hidden.Escape(text), "$1'$2")
		isDay := new(state.Date).UnmarshalText([]byte(text)) == nil
		if readsAsValue().MatchString(text) && !isDay && text[0] != '\'' {
			text = "'" + text
		}
		texts[i] = text
	}
	return texts
}
