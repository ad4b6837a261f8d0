package secret

import "strings"

// Line is [Redactor.Quote] for one line of a longer text, which may be one line of a secret that has several.
func (r *Redactor) Line(line string) string {
	const shortest = 4 // less is punctuation, such as the braces of a JSON key file
	line = r.Text(line)
	for _, k := range r.all() {
		if !strings.ContainsAny(k.value, "\r\n") {
			continue
		}
		for piece := range strings.FieldsFuncSeq(k.value, func(r rune) bool { return r == '\r' || r == '\n' }) {
			piece = strings.TrimSpace(piece)
			if len(piece) >= shortest {
				line = strings.ReplaceAll(line, piece, Masked)
			}
		}
	}
	return r.Quote(line)
}
