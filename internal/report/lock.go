package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/mask"
	"github.com/mcpctl/mcpctl/internal/schema"
	"github.com/mcpctl/mcpctl/internal/text/words"
	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

// Lock describes each server of a lock: its launch, what it advertises by name, and the rules that do not bite.
func Lock(lock *state.Lock, opts Options) []byte {
	w := &printer{Options: opts}
	standing := make(map[string][]plan.Finding)
	for _, f := range slices.Concat(plan.Expiring(lock, time.Now()), plan.Standing(lock)) {
		standing[f.Server] = append(standing[f.Server], f)
	}
	for _, address := range lock.Addresses() {
		s := lock.Servers[address]
		w.paragraph(w.paint(bold, "server "+address))
		about := plan.Context{
			Server:        address,
			VersionAfter:  s.Catalog.Version(),
			ProtocolAfter: s.Catalog.ProtocolVersion,
		}
		if line := versionLine(about); line != "" {
			w.line("  ", line)
		}
		shown := state.Server{Launch: mask.Launch(s.Launch), Pins: s.Pins, Options: s.Options}
		if !opts.Verbose {
			shown.Pins = s.Pins.WithoutTree()
		}
		entry, _ := exact.Parse(exact.Marshal(shown))
		w.passages("  ", newComposer(true).outline("", entry))
		if tree := s.Pins.Package.Tree; len(tree) > 0 && !opts.Verbose {
			w.line("    tree: ", words.Count(len(tree), "package"), ", which --verbose lists")
		}

		w.line(fmt.Sprintf("  %s, %d allowed", words.Count(len(s.Catalog.Tools), "tool"), len(s.Policies)))
		for _, name := range slices.Sorted(maps.Keys(s.Catalog.Tools)) {
			w.line("    ", Name(name), "  ", policyOf(s, name))
		}
		w.allowlist(s.Allowlist)
		for _, kind := range state.ListKinds()[1:] {
			for _, name := range slices.Sorted(maps.Keys(*s.Catalog.List(kind))) {
				w.line("  ", subject(address, kind, name))
			}
		}
		for _, m := range s.Catalog.Malformed {
			w.prose("  ", fmt.Sprintf("%s is malformed: %s", subject(address, m.Kind, m.Name), Name(m.Reason)))
		}
		w.findings("  ", standing[address])
		if instructions := exact.Text(s.Catalog.Instructions); instructions != "" && len(lock.Servers) == 1 {
			w.line("  instructions:")
			w.prose("    | ", instructions)
		}
	}
	return w.Bytes()
}

// allowlist writes what of it no tool's policy shows.
func (w *printer) allowlist(list state.Allowlist) {
	for _, part := range []struct {
		label   string
		entries []string
	}{{"deny", list.Deny}, {"allow_prompt", list.Prompts}, {"allow_resource", list.Resources}} {
		if part.entries != nil {
			w.hang("  ", "    ", part.label+": "+names(part.entries))
		}
	}
}

func policyOf(s *state.Server, tool string) string {
	if policy, allowed := s.Policies[tool]; allowed {
		return "[allowed: " + Policy(policy) + "]"
	}
	return "[not allowed]"
}

// Tool shows a locked tool whole.
func Tool(address string, s *state.Server, name string, opts Options) []byte {
	w := &printer{Options: opts}
	w.line(w.paint(bold, subject(address, state.KindTool, name)), "  ", policyOf(s, name))
	definition, _ := exact.Parse(s.Catalog.Tools[name])
	w.passages("  | ", newComposer(true).outline("", definition))
	return w.Bytes()
}

// Usage tells how to call a locked tool.
func Usage(address string, s *state.Server, name string, opts Options) []byte {
	w := &printer{Options: opts}
	definition, _ := exact.Parse(s.Catalog.Tools[name])
	w.line("Usage: mcpctl call ", address, " ", Name(name), " [--arg NAME=VALUE]... [--arguments JSON]")
	w.paragraph(policyOf(s, name))
	if description := definition.Get("description").Text(); description != "" {
		w.WriteByte('\n')
		w.prose("  | ", description)
	}
	parameters := schema.Parameters(definition.Get("inputSchema"))
	if parameters == nil {
		w.paragraph("It declares no parameters.")
		return w.Bytes()
	}
	w.paragraph("Parameters:")
	w.parameters(parameters)
	return w.Bytes()
}

// parameters describes each parameter. Any number of them may refer to one
// definition, so what is long is written out for the first alone.
func (w *printer) parameters(parameters []schema.Parameter) {
	const long = 2000 // bytes
	values := make(map[*exact.Node]bool)
	value := func(n *exact.Node) string {
		if values[n] {
			return "[as above]"
		}
		text := inline(n)
		values[n] = len(text) > long
		return text
	}
	descriptions := make(map[string]bool)

	for _, p := range parameters {
		facts := []string{Name(cmp.Or(strings.Join(p.Types, "|"), "any"))}
		if p.Required {
			facts = append(facts, "required")
		}
		if p.Enum != nil {
			facts = append(facts, "one of "+value(p.Enum))
		}
		if p.Default != nil {
			facts = append(facts, "default "+value(p.Default))
		}
		if descriptions[p.Description] {
			facts = append(facts, "described above")
		}
		w.line("  ", w.paint(bold, Name(p.Name)), "  (", strings.Join(facts, ", "), ")")
		if p.Description != "" && !descriptions[p.Description] {
			w.prose("      | ", p.Description)
			descriptions[p.Description] = len(p.Description) > long
		}
	}
}
