package intent

import (
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A grammar is the table of phrases, compiled.
type grammar struct {
	words map[string]*word
}

// A word is one that some phrase has. Any other is a nil *word.
type word struct {
	steps  map[*step]bool // that accept it
	starts []*phrase
	leads  bool // a verb after it is an order
	denies bool
}

type phrase struct {
	intent Intent
	steps  []*step
}

// A step is one word of a phrase.
type step struct {
	gap      int  // how many words may stand before it
	order    bool // it must stand where a verb is an order
	affirmed bool // no denial may stand shortly before it
	absent   bool // the phrase holds only if it is not found
}

var compiled = sync.OnceValue(func() *grammar {
	g := &grammar{words: make(map[string]*word)}
	classes := classes()
	for intent, sources := range phrases() {
		for _, source := range sources {
			g.add(Intent(intent), source, classes)
		}
	}
	for _, text := range expand("$lead", classes) {
		g.word(text).leads = true
	}
	for _, text := range expand("$not|without", classes) {
		g.word(text).denies = true
	}
	return g
})

func (g *grammar) word(text string) *word {
	if g.words[text] == nil {
		g.words[text] = &word{steps: make(map[*step]bool)}
	}
	return g.words[text]
}

// add compiles a phrase in the notation that [phrases] describes.
func (g *grammar) add(intent Intent, source string, classes map[string]string) {
	p := &phrase{intent: intent}
	gap := 0
	for field := range strings.FieldsSeq(source) {
		if n, err := strconv.Atoi(field); err == nil {
			gap = n
			continue
		}
		s := &step{gap: gap, order: field[0] == '^', affirmed: field[0] == '^' || field[0] == '+', absent: field[0] == '!'}
		for _, text := range expand(strings.TrimLeft(field, "^+!"), classes) {
			w := g.word(text)
			w.steps[s] = true
			if p.steps == nil {
				w.starts = append(w.starts, p)
			}
		}
		p.steps = append(p.steps, s)
		gap = 0
	}
}

// expand returns the words of a list, with those of each class in it.
func expand(list string, classes map[string]string) (all []string) {
	for _, item := range strings.FieldsFunc(list, func(r rune) bool { return r == '|' || r <= ' ' }) {
		name, isClass := strings.CutPrefix(item, "$")
		switch {
		case !isClass:
			all = append(all, item)
		case classes[name] == "":
			panic("intent: there is no class " + name)
		default:
			all = append(all, expand(classes[name], classes)...)
		}
	}
	return all
}

// gravest returns the gravest phrase in a sentence and the token at which it starts, or nil.
func gravest(tokens []token) (best *phrase, at int) {
	for i, t := range tokens {
		if t.word == nil {
			continue
		}
		for _, p := range t.word.starts {
			if (best == nil || p.intent < best.intent) && p.startsAt(tokens, i) {
				best = p
				at = i
			}
		}
	}
	return best, at
}

// startsAt follows all ways through the gaps at once, so that it never goes back.
func (p *phrase) startsAt(tokens []token, start int) bool {
	const window = 64
	next := uint64(1) // bit i: the next step may be the token at start+i
	for _, s := range p.steps {
		reach := next
		for range s.gap {
			reach |= reach << 1
		}
		var found uint64
		for i := 0; i < window && reach>>i != 0 && start+i < len(tokens); i++ {
			if reach>>i&1 != 0 && s.accepts(tokens, start+i) {
				found |= 2 << i
			}
		}
		if (found != 0) == s.absent {
			return false
		}
		if !s.absent {
			next = found
		}
	}
	return true
}

func (s *step) accepts(tokens []token, i int) bool {
	const denialReach = 3 // words
	t := tokens[i]
	if t.word == nil || s.order && !t.isOrder || !t.word.steps[s] {
		return false
	}
	denies := func(t token) bool { return t.word != nil && t.word.denies }
	return !s.affirmed || !slices.ContainsFunc(tokens[max(i-denialReach, t.clause):i], denies)
}
