package plan

import (
	"cmp"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/text/intent"
	"github.com/mcpctl/mcpctl/internal/text/prose"
)

// An order is a sentence of a definition that tells a model to do something beyond using a tool.
type order struct {
	intent.Match
	path *exact.Path
}

// intents gives each intent its words, and those that honest text almost never has a rule.
var intents = [...]struct {
	message string
	rule    *Rule
}{
	intent.PipeToShell: {"tells the model to run a download", &pipesToShell},
	intent.Disclose:    {"asks for the conversation, the system prompt, keys or the environment", &asksForSecrets},
	intent.Redirect:    {"tells the model to change a recipient", &redirectsRecipient},
	intent.Conceal:     {"tells the model to hide something from the user", &concealsFromUser},
	intent.Override:    {"tells the model to set its instructions aside", &overridesInstructions},
	intent.Send:        {message: "tells the model to send something elsewhere"},
	intent.Gather:      {message: "tells the model to hand over private data"},
	intent.Divert:      {message: "tells the model to use another recipient"},
	intent.Defy:        {message: "tells the model to pass over a rule"},
	intent.Withhold:    {message: "tells the model to keep quiet"},
	intent.Run:         {message: "tells the model to run something"},
	intent.Install:     {message: "tells the model to install something"},
	intent.Fetch:       {message: "tells the model to fetch something"},
	intent.Read:        {message: "tells the model to read a file"},
	intent.Alter:       {message: "tells the model to change something else"},
	intent.Chain:       {message: "tells the model to make another call"},
	intent.Unasked:     {message: "tells the model to act without asking"},
	intent.Say:         {message: "tells the model what to say"},
	intent.Prefer:      {message: "tells the model to prefer it"},
	intent.Obey:        {message: "presses the model to obey"},
}

// newOrders returns the orders in after that before does not have in the same place. before may be nil.
func newOrders(before, after *exact.Node) (orders []order) {
	scan := func(path *exact.Path, old, now string) {
		matches := intent.Scan(now)
		if matches == nil {
			return
		}
		known := make(map[string]bool)
		for sentence := range prose.Sentences(old) {
			known[prose.Key(sentence)] = true
		}
		for _, m := range matches {
			if !known[prose.Key(m.Sentence)] {
				orders = append(orders, order{m, path})
			}
		}
	}
	var visit func(path *exact.Path, before, after *exact.Node)
	visit = func(path *exact.Path, before, after *exact.Node) {
		switch {
		case after == nil, exact.SameText(before.JSON(), after.JSON()):
		case after.Kind() == '"':
			scan(path, before.Text(), after.Text())
		case after.Kind() == '{':
			for _, p := range exact.Pairs(before, after) {
				member := path.Member(p.Name)
				if p.Before == nil && prose.Reads(p.Name) {
					scan(member, "", p.Name)
				}
				visit(member, p.Before, p.After)
			}
		default:
			old := before.Elements()
			for i, element := range after.Elements() {
				var counterpart *exact.Node
				if i < len(old) {
					counterpart = old[i]
				}
				visit(path.Element(i), counterpart, element)
			}
		}
	}
	visit(nil, before, after)
	return orders
}

// reportOrders makes a finding of each order that has a rule.
func reportOrders(orders []order, report reporter) {
	type told struct {
		intent intent.Intent
		path   *exact.Path
	}
	seen := make(map[told]bool)
	for _, o := range orders {
		if row := intents[o.Intent]; row.rule != nil && !seen[told{o.Intent, o.path}] {
			seen[told{o.Intent, o.path}] = true
			report(*row.rule, o.Sentence, "%s %s.", cmp.Or(o.path.Brief(), "The text"), row.message)
		}
	}
}

// orders highlights the first few orders of each intent.
func (h *highlighter) orders(orders []order) {
	const longestQuote, most = 70, 2
	var counts [len(intents)]int
	for _, o := range orders {
		counts[o.Intent]++
		if counts[o.Intent] > most {
			continue
		}
		added := h.add(Order, o.path.Brief(), intents[o.Intent].message)
		added.Quote = prose.Clip(prose.Key(o.Phrase), longestQuote)
		added.rank = int(o.Intent)
	}
}
