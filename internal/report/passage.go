package report

// A passage is a piece of what a server wrote, ready for any format. Its text is not yet escaped.
type passage struct {
	depth int    // of nesting
	label string // what it is about, or ""
	spans []span
}

// A span is a stretch of a passage with one mark.
type span struct {
	mark mark
	text string
	// standIn, if set, is what a format that has little room shows in place of the text.
	standIn string
}

type mark int

const (
	plain   mark = iota
	kept         // in both wordings of a text that changed
	removed      // only in the old one
	added        // only in the new one
)

func plainPassage(depth int, label, text string) passage {
	return passage{depth, label, []span{{text: text}}}
}

// isDiff reports whether the passage has two wordings.
func (p passage) isDiff() bool { return len(p.spans) > 0 && p.spans[0].mark != plain }

// A composer turns values into passages. It remembers what it has shown, so that a report says nothing twice.
type composer struct {
	// hidesTrees leaves out the packages of a tree, even where verbose is set for all else.
	hidesTrees bool

	verbose bool            // fold nothing
	folded  bool            // something was
	seen    map[string]bool // nil if each text is to be shown wherever it stands
	recent  []string        // what has been seen since the last card began
	handles handles
	follows map[string]string // for each sentence, the one that stood before it where it was shown
	latest  map[string]string // for each name, the key of the last definition

	policy, policyOf string // the last one that was shown, and its tool
}

func newComposer(verbose bool) *composer {
	if verbose {
		return &composer{verbose: true}
	}
	return &composer{
		seen: make(map[string]bool), handles: make(handles),
		follows: make(map[string]string), latest: make(map[string]string),
	}
}

// repeats reports whether something has been shown before, and notes that it now has.
func (c *composer) repeats(key string) bool {
	isRepeat := c.seen[key]
	c.folded = c.folded || isRepeat
	c.note(key)
	return isRepeat
}

func (c *composer) note(key string) {
	if c.seen != nil && !c.seen[key] {
		c.seen[key] = true
		c.recent = append(c.recent, key)
	}
}

// retract forgets the last card, which its format has left out.
func (c *composer) retract() {
	for _, key := range c.recent {
		delete(c.seen, key)
	}
	c.policy = ""
}
