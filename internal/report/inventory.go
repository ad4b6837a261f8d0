package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/inventory"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/internal/text/prose"
	"github.com/mcpctl/mcpctl/internal/text/words"
	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

// Inventory returns an inventory as [Text], [JSON] or [CSV].
func Inventory(inv *inventory.Inventory, format Format, opts Options) []byte {
	switch format {
	case JSON:
		return exact.Document(inv)
	case CSV:
		return inventoryCSV(inv)
	}
	w := &printer{Options: opts}
	tools, findings := toolsByServer(inv), findingsByItem(inv)
	for _, s := range inv.Servers {
		w.paragraph(w.paint(bold, "server "+s.Name))
		w.fact("  ", "owner", cmp.Or(s.Owner, "none"))
		w.fact("  ", "launch", launchOf(s))
		w.fact("  ", "code", codeOf(s))
		w.fact("  ", "credentials", cmp.Or(strings.Join(s.Credentials, ", "), "none"))
		w.fact("  ", "sandbox", sandboxOf(s))
		w.fact("  ", "also", besidesTools(s))
		w.fact("  ", "not allowed", names(s.NotAllowed))
		w.fact("  ", "approved", commitOf(s.Approved))
		w.findings("  ", findings[itemKey{server: s.Name}])
		for _, t := range tools[s.Name] {
			w.paragraph("  " + w.paint(bold, subject(t.Server, state.KindTool, t.Name)))
			w.inventoryTool(t)
			w.findings("    ", findings[itemKey{t.Server, state.KindTool, t.Name}])
		}
	}
	w.paragraph(w.paint(bold, fmt.Sprintf("%s, %s, %s.", words.Count(len(inv.Servers), "server"),
		words.Count(len(inv.Tools), "allowed tool"), words.Count(len(inv.Findings), "finding"))))
	return w.Bytes()
}

func (w *printer) inventoryTool(t *inventory.Tool) {
	const margin = "    "
	w.fact(margin, "effects", effectsOf(t))
	w.fact(margin, "limits", limitsOf(t.Policy))
	if t.Confirm {
		w.fact(margin, "confirm", "each call")
	}
	w.fact(margin, "groups", groupsOf(t.Policy))
	w.fact(margin, "reason", t.Reason)
	if t.Expired {
		w.fact(margin, "expired", string(t.Expires))
	} else {
		w.fact(margin, "expires", string(t.Expires))
	}
	w.fact(margin, "approved", commitOf(t.Approved))
}

// fact writes a labelled line, unless it has no value.
func (w *printer) fact(margin, label, value string) {
	const column = 16
	if value != "" {
		w.hang(fmt.Sprintf("%-*s", column, margin+label), strings.Repeat(" ", column), hidden.Escape(value))
	}
}

func (w *printer) findings(margin string, findings []plan.Finding) {
	for _, f := range findings {
		w.line(margin, w.paint(red, "!"), " ", w.tags(f.Rule, f.Risk, false), " ", subject(f.Server, f.Kind, f.Name))
		w.prose(margin+"  | ", f.Message)
	}
}

func toolsByServer(inv *inventory.Inventory) map[string][]*inventory.Tool {
	tools := make(map[string][]*inventory.Tool)
	for _, t := range inv.Tools {
		tools[t.Server] = append(tools[t.Server], t)
	}
	return tools
}

// findingsByItem files each finding under its allowed tool, or else under its server alone.
func findingsByItem(inv *inventory.Inventory) map[itemKey][]plan.Finding {
	findings := make(map[itemKey][]plan.Finding, len(inv.Tools))
	for _, t := range inv.Tools {
		findings[itemKey{t.Server, state.KindTool, t.Name}] = nil
	}
	for _, f := range inv.Findings {
		key := itemKey{f.Server, f.Kind, f.Name}
		if _, isAllowedTool := findings[key]; !isAllowedTool {
			key = itemKey{server: f.Server}
		}
		findings[key] = append(findings[key], f)
	}
	return findings
}

func names[S ~string](all []S) string {
	quoted := make([]string, len(all))
	for i, name := range all {
		quoted[i] = Name(string(name))
	}
	return strings.Join(quoted, ", ")
}

func launchOf(s *inventory.Server) string {
	if s.URL != "" {
		return s.Transport + " " + string(s.URL)
	}
	line := []string{Name(s.Command)}
	for _, arg := range s.Args {
		line = append(line, Name(string(arg)))
	}
	return strings.Join(line, " ")
}

func codeOf(s *inventory.Server) string {
	var pins []string
	if s.Package != "" {
		pins = append(pins, s.Package+" "+s.Version)
	}
	if s.PinnedFiles != nil {
		pins = append(pins, words.Count(len(s.PinnedFiles), "file"))
	}
	switch {
	case s.URL != "":
		return "runs at " + s.Host
	case !s.Pinned:
		return "not pinned"
	}
	return "pinned: " + cmp.Or(strings.Join(pins, ", "), "by the launch")
}

// sandboxOf returns "" for a server that is no child.
func sandboxOf(s *inventory.Server) string {
	if s.URL != "" {
		return ""
	}
	if s.Sandbox == nil {
		return "none"
	}
	grants := labelled(map[string]string{
		"read": names(s.Sandbox.Read), "write": names(s.Sandbox.Write), "hosts": names(s.Sandbox.Hosts),
	})
	grants = cmp.Or(grants, "grants nothing")
	if s.Sandbox.Optional {
		grants += "; only on Linux"
	}
	return grants
}

func besidesTools(s *inventory.Server) string {
	return labelled(map[string]string{
		"prompts": names(s.Prompts), "resources": names(s.Resources), "forward": names(s.Forward),
	})
}

// labelled joins the values that are not empty, each after its label.
func labelled(values map[string]string) string {
	var parts []string
	for _, label := range slices.Sorted(maps.Keys(values)) {
		if values[label] != "" {
			parts = append(parts, label+" "+values[label])
		}
	}
	return strings.Join(parts, "; ")
}

func effectsOf(t *inventory.Tool) string { return cmp.Or(names(t.Effects), "none") }

func limitsOf(p state.Policy) string {
	limits := make(map[string]string)
	for name, limit := range p.Arguments {
		limits[Name(name)+":"] = limit.String()
	}
	return labelled(limits)
}

func groupsOf(p state.Policy) string {
	if p.Groups != nil && len(p.Groups) == 0 {
		return "nobody"
	}
	return names(p.Groups)
}

func commitOf(c *inventory.Commit) string {
	if c == nil {
		return "in no known commit"
	}
	return fmt.Sprintf("%.12s on %s by %s: %s", c.ID, c.Date, c.Author, prose.Clip(c.Subject, 200))
}
