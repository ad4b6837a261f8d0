package scan

import (
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/clients/importer"
	"github.com/mcpctl/mcpctl/state"
)

// A sketch is the arguments or the URL of an entry, if they are plain text.
// It rules out most declared servers without an allocation or a look at the file system.
type sketch struct {
	isChild bool
	texts   []string // nil if one has a reference or a secret
}

func sketchOf(l *importer.Launch) sketch {
	s, values := sketch{isChild: l.Words != nil}, []importer.Text{l.URL}
	if s.isChild {
		values = l.Words[1:]
	}
	for _, value := range values {
		if slices.ContainsFunc(value, func(p importer.Part) bool { return !p.IsText() }) {
			return sketch{isChild: s.isChild}
		}
		text, _ := value.Literal()
		s.texts = append(s.texts, text)
	}
	return s
}

// mayFit is false only where a [matcher] would find a difference.
func (s sketch) mayFit(declared *state.Launch) bool {
	switch {
	case s.isChild != (declared.Stdio != nil):
		return false
	case s.texts == nil:
		return true
	case s.isChild:
		return !slices.ContainsFunc(declared.Stdio.Args, s.lacks)
	}
	return !s.lacks(declared.Endpoint().URL)
}

// lacks reports whether a declared value has only one spelling, and that is not among the texts.
func (s sketch) lacks(declared state.Template) bool {
	text := string(declared)
	hasOthers := strings.Contains(text, "$") || isPath(text) || importer.IsYes(text)
	return !hasOthers && !slices.Contains(s.texts, text)
}
