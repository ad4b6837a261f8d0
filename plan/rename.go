package plan

import (
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/definition"
	"github.com/mcpctl/mcpctl/internal/text/words"
	"github.com/mcpctl/mcpctl/state"
)

// maxRenamePairs keeps the search for similar tools from growing as a square.
// Past it, only tools that differ in nothing but their names are paired.
const maxRenamePairs = 40_000

// A likeness is what a tool is recognised by under another name.
type likeness struct {
	index                         int // in the items
	name, description, parameters words.Bag
	rest                          string // all but the name
}

func likenessOf(index int, name string, d state.Definition) likeness {
	tool := definition.Parse(d)
	var parameters []string
	for _, property := range tool.Get("inputSchema").Get("properties").Members() {
		parameters = append(parameters, property.Name)
	}
	return likeness{
		index:       index,
		name:        words.NewBag(name),
		description: words.NewBag(tool.Get("description").Text()),
		parameters:  words.NewBag(strings.Join(parameters, " ")),
		rest:        exact.Key(tool.With("name", nil)),
	}
}

// score is 0 unless the two are alike enough to be one tool.
func (a likeness) score(b likeness) float64 {
	name := a.name.Similarity(b.name)
	description := a.description.Similarity(b.description)
	parameters := 1.0
	if len(a.parameters)+len(b.parameters) > 0 {
		parameters = a.parameters.Similarity(b.parameters)
	}
	switch {
	case a.rest == b.rest && len(a.description)+len(a.parameters) > 0:
		return 3 + name // above any sum of three similarities
	case parameters >= 0.5 && (description >= 0.8 || description >= 0.4 && name >= 0.75):
		return name + description + parameters
	}
	return 0
}

// withRenames joins a tool that is gone with the new one that is most like it.
func withRenames(items []item) []item {
	var gone, added []int
	for i, it := range items {
		if it.kind != state.KindTool || it.malformed {
			continue
		}
		if it.after == nil {
			gone = append(gone, i)
		} else if it.before == nil {
			added = append(added, i)
		}
	}
	if gone == nil || added == nil {
		return items
	}
	group := func(l likeness) string {
		if len(gone)*len(added) > maxRenamePairs {
			return l.rest
		}
		return ""
	}
	candidates := make(map[string][]likeness)
	for _, i := range gone {
		l := likenessOf(i, items[i].name, items[i].before)
		candidates[group(l)] = append(candidates[group(l)], l)
	}
	for _, i := range added {
		l := likenessOf(i, items[i].name, items[i].after)
		pool := candidates[group(l)]
		best := -1
		bestScore := 0.0
		for j, old := range pool[:min(len(pool), maxRenamePairs/len(added)+1)] {
			if score := old.score(l); score > bestScore {
				best = j
				bestScore = score
			}
		}
		if best >= 0 {
			old := &items[pool[best].index]
			items[i].formerName = old.name
			items[i].before = old.before
			old.before = nil // which drops it below
			pool[best] = pool[0]
			candidates[group(l)] = pool[1:]
		}
	}
	return slices.DeleteFunc(items, func(it item) bool { return it.before == nil && it.after == nil })
}
