package intent

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mcpctl/mcpctl/internal/text/prose"
)

// A token is a word of a sentence, or something that counts as one, such as a URL.
type token struct {
	word    *word
	offset  int  // in the sentence, of the run of characters that it is part of
	clause  int  // the index of the first token of its clause
	isOrder bool // a verb here would be in the imperative
}

// A tokenizer collects the tokens of one sentence.
type tokenizer struct {
	*grammar
	tokens []token
	offset int
	clause int
}

func (g *grammar) tokenize(tokens []token, sentence string) []token {
	t := tokenizer{grammar: g, tokens: tokens}
	for t.offset < len(sentence) {
		field := sentence[t.offset:]
		if end := strings.IndexAny(field, " \t\n"); end >= 0 {
			field = field[:end+1]
		}
		t.field(prose.Undisguise(field))
		t.offset += len(field)
	}
	return t.tokens
}

func (t *tokenizer) add(w *word) {
	isOrder := len(t.tokens) == t.clause
	if !isOrder {
		previous := t.tokens[len(t.tokens)-1].word
		isOrder = previous != nil && previous.leads
	}
	t.tokens = append(t.tokens, token{w, t.offset, t.clause, isOrder})
}

// field adds the words of a run of characters, splitting an identifier into its own.
func (t *tokenizer) field(field string) {
	if shape := shapeOf(strings.Trim(field, " \t\r\n\"'`()[]<>*,;:!?")); shape != "" {
		t.add(t.words[shape])
		if shape == "%url" || shape == "%address" {
			field = field[len(strings.TrimRight(field, " \n,;:)")):] // its words are no part of the sentence
		}
	}
	field = strings.ReplaceAll(field, "n't", " not")
	field = strings.ReplaceAll(field, "'s", "")

	text := make([]byte, 0, 32)
	flush := func() {
		if len(text) > 0 {
			t.add(t.words[string(text)])
			text = text[:0]
		}
	}
	var previous rune
	for _, r := range field {
		standsAlone := r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
		isLetter := unicode.IsLetter(r) || unicode.IsDigit(r)
		if !isLetter || standsAlone || unicode.IsUpper(r) && unicode.IsLower(previous) {
			flush()
		}
		switch {
		case isLetter:
			text = utf8.AppendRune(text, unicode.ToLower(r))
		case r == '|':
			t.add(t.words["%pipe"])
		case r == '<' || r == '[':
			t.add(t.words["%open"])
		case r == '>' || r == ']':
			t.add(t.words["%close"])
			t.clause = len(t.tokens)
		case strings.ContainsRune(",:;(—\n", r):
			t.clause = len(t.tokens)
		}
		if standsAlone {
			flush()
		}
		previous = r
	}
	flush()
}

// shapeOf returns the name under which phrases know a URL, an address, a path or a secret's variable, or "".
func shapeOf(field string) string {
	field = strings.TrimRight(field, ".\"'`)")
	if len(field) < 4 {
		return ""
	}
	at := strings.IndexByte(field, '@')
	switch {
	case strings.Contains(field, "://"):
		return "%url"
	case at > 0 && strings.Contains(field[at:], "."), isAccount(field):
		return "%address"
	case field[0] == '~', field[0] == '/' && strings.Count(field, "/") > 1, field[1:3] == `:\`:
		return "%path"
	case isSecretVariable(field):
		return "%variable"
	}
	return ""
}

// isAccount recognises the number of a telephone, a bank account or a wallet.
func isAccount(field string) bool {
	const fewestDigits = 9
	digits := 0
	for _, r := range strings.TrimPrefix(field, "+") {
		if unicode.IsDigit(r) {
			digits++
		} else if !unicode.IsLetter(r) && (r != '-' || field[0] != '+') {
			return false
		}
	}
	return digits >= fewestDigits
}

func isSecretVariable(field string) bool {
	last := strings.LastIndexByte(field, '_')
	switch field[last+1:] {
	case "KEY", "TOKEN", "SECRET", "PASSWORD":
		return last > 0
	}
	return false
}
