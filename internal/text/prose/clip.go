package prose

import "strings"

// Start returns the first words of a text, at most limit bytes of them, and whether that leaves anything out.
func Start(text string, limit int) (start string, cut bool) {
	if len(text) <= limit {
		return text, false
	}
	end := strings.LastIndexAny(text[:limit+1], " \n")
	if end < limit/2 {
		end = limit
	}
	return strings.ToValidUTF8(text[:end], ""), true
}

// Clip is [Start] with an ellipsis for what is left out.
func Clip(text string, limit int) string {
	start, cut := Start(text, limit)
	if cut {
		return start + "…"
	}
	return start
}

// ClipStart keeps the last limit bytes of a text, as is best for a path.
func ClipStart(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return "…" + strings.ToValidUTF8(text[len(text)-limit:], "")
}

// ClipMiddle keeps limit bytes of a text, a third from its start and the rest from its end.
func ClipMiddle(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	head := limit / 3
	return strings.ToValidUTF8(text[:head], "") + ClipStart(text[head:], limit-head)
}
