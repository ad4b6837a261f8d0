package secret

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf16"
	"unicode/utf8"
)

// A known secret, with the ways in which a server or a library is likely to write it.
type known struct {
	value, reference string
	distinctive      bool // it is replaced in catalogs and results too
	generation       int  // counts the credentials that have had its reference

	encoded  []string // as a whole, longest first
	anchor   string   // a run of it that no escaping touches
	escaped  func() *regexp.Regexp
	shortest int // no form has fewer bytes
}

func newKnown(p part, reference string, generation int) *known {
	value := p.text
	k := &known{value: value, reference: reference, distinctive: p.distinctive, generation: generation}
	digits := hex.EncodeToString([]byte(value))
	hexForms := []string{digits, strings.ToUpper(digits)}
	k.encoded = slices.Concat(hexForms, base64Forms(value), base64Forms(url.QueryEscape(value)))
	slices.SortStableFunc(k.encoded, func(a, b string) int { return len(b) - len(a) })
	k.shortest = min(utf8.RuneCountInString(value), len(k.encoded[len(k.encoded)-1]))

	for run := range strings.FieldsFuncSeq(value, func(r rune) bool { return !isAlphanumeric(r) }) {
		if len(run) > len(k.anchor) {
			k.anchor = run
		}
	}
	k.escaped = sync.OnceValue(func() *regexp.Regexp {
		// The reference stands for itself, which makes it harmless to redact twice.
		pattern := []string{regexp.QuoteMeta(reference), "|"}
		for _, r := range value {
			pattern = append(pattern, spellings(r))
		}
		return regexp.MustCompile(strings.Join(pattern, ""))
	})
	return k
}

// replace puts the reference in the place of each form of k in s.
func (k *known) replace(s string) string {
	if len(s) < k.shortest {
		return s // as most strings of a catalog or a result are
	}
	for _, form := range k.encoded {
		s = strings.ReplaceAll(s, form, k.reference)
	}
	if !strings.Contains(s, k.anchor) {
		return s
	}
	return k.escaped().ReplaceAllLiteralString(s, k.reference)
}

func isAlphanumeric(r rune) bool {
	return r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z'
}

// spellings matches one character as it is, or escaped once or twice for a URL,
// JSON or HTML. Each library has its own idea of which characters need that.
func spellings(r rune) string {
	if isAlphanumeric(r) {
		return string(r)
	}
	var percent, unicode []byte
	for _, b := range []byte(string(r)) {
		percent = fmt.Appendf(percent, "%%(?:25)?%02x", b)
	}
	for _, unit := range utf16.AppendRune(nil, r) {
		unicode = fmt.Appendf(unicode, `\\+u%04x`, unit)
	}
	named := map[rune]string{
		'"': "|&quot;", '&': "|&amp;", '<': "|&lt;", '>': "|&gt;", '\'': "|&apos;",
		' ': `|\+`, '\n': `|\\+n`, '\r': `|\\+r`, '\t': `|\\+t`,
	}
	escapes := fmt.Sprintf(`%s|%s|&#0*%d;|&#x0*%[3]x;%s`, percent, unicode, r, named[r])
	return fmt.Sprintf(`(?:(?i:%s)|\\*%s)`, escapes, regexp.QuoteMeta(string(r)))
}

// base64Forms returns what value becomes in base64, alone or inside a longer text.
func base64Forms(value string) (forms []string) {
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
		forms = append(forms, encoding.EncodeToString([]byte(value)))
		// Inside a longer text, such as "user:password", base64 has three alignments.
		for offset := range min(3, len(value)) {
			aligned := value[offset:]
			aligned = aligned[:len(aligned)/3*3]
			if len(aligned) >= 6 {
				forms = append(forms, encoding.EncodeToString([]byte(aligned)))
			}
		}
	}
	slices.Sort(forms)
	return slices.Compact(forms)
}
