package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/mcpctl/mcpctl/internal/text/words"
	"github.com/mcpctl/mcpctl/state"
)

const treePath = "/package/tree"

// treeDetails sums up how a tree differs. The values of the summary list each package that does.
func treeDetails(before, after state.Package) (details []Detail) {
	if slices.EqualFunc(before.Tree, after.Tree, state.Dependency.Equal) {
		return nil
	}
	was, is := byName(before.Tree), byName(after.Tree)
	var added, removed, changed int
	var scripts []string
	went, came := []string{}, []string{}
	for _, name := range union(was, is) {
		switch {
		case slices.EqualFunc(was[name], is[name], state.Dependency.Equal):
			continue
		case was[name] == nil:
			added++
		case is[name] == nil:
			removed++
		default:
			changed++
		}
		went, came = append(went, describe(was[name])...), append(came, describe(is[name])...)
		if i := slices.IndexFunc(is[name], hasScript); i >= 0 && !slices.ContainsFunc(was[name], hasScript) {
			scripts = append(scripts, is[name][i].ID())
		}
	}

	summary := treeChanged.detail(treePath, tree(went), tree(came))
	summary.Message = fmt.Sprintf("Of its %s, %d added, %d removed and %d changed.",
		words.Count(len(is), "package"), added, removed, changed)
	if len(was) == 0 {
		summary.Before = nil
		summary.Message = fmt.Sprintf("Its tree has %s, pinned by content.", words.Count(len(is), "package"))
	}
	if before.Name != after.Name || before.Version != after.Version {
		summary.Message = strings.TrimSpace(summary.Message + " " + age(after))
	}
	details = append(details, summary)
	if scripts != nil {
		d := scriptAdded.detail(treePath, nil, tree(scripts))
		d.Message = scriptsMessage(scripts)
		details = append(details, d)
	}
	return details
}

// byName groups a tree, in which one package may stand at several versions.
func byName(tree []state.Dependency) map[string][]state.Dependency {
	groups := make(map[string][]state.Dependency, len(tree))
	for _, d := range tree {
		groups[d.Name] = append(groups[d.Name], d)
	}
	return groups
}

func hasScript(d state.Dependency) bool { return d.Script }

// describe gives each package a line, with all that decides where it is installed and what of it runs.
func describe(group []state.Dependency) (lines []string) {
	for _, d := range group {
		line := d.ID()
		note := func(applies bool, text string) {
			if applies {
				line += ", " + text
			}
		}
		note(d.Path != "", "at "+d.Path)
		note(d.Optional, "optional")
		note(len(d.OS)+len(d.CPU) > 0, "for "+strings.Join(slices.Concat(d.OS, d.CPU), " "))
		note(d.Marker != "", "if "+d.Marker)
		note(len(d.Hashes) > 0, words.Count(len(d.Hashes), "wheel"))
		note(d.Script, "install script")
		for _, name := range slices.Sorted(maps.Keys(d.Bin)) {
			note(true, "program "+name+" is "+d.Bin[name])
		}
		lines = append(lines, line)
	}
	return lines
}

func scriptsMessage(ids []string) string {
	const most = 5
	if len(ids) == 1 {
		return sentence("It has the install script of", ids)
	}
	if len(ids) > most {
		ids = append(slices.Clone(ids[:most]), fmt.Sprintf("%d more", len(ids)-most))
	}
	return sentence("It has the install scripts of", ids)
}

// age says how long others have had to find fault with a release, or "" if the registry does not tell.
func age(p state.Package) string {
	if p.Released.IsZero() {
		return ""
	}
	const day = 24 * time.Hour
	ago := "less than a day"
	if days := int(time.Since(p.Released) / day); days > 0 {
		ago = words.Count(days, "day")
	}
	return fmt.Sprintf("Version %s was released on %s, %s ago.", p.Version, p.Released.UTC().Format(time.DateOnly), ago)
}
