package exact

import (
	"iter"
	"math"
)

// Indentation costs the depth of each line, so a text that is both deep and wide would grow a
// hundredfold. Where it would take more than these allow, only the outer levels are indented.
const (
	spareIndentation   = 1 << 20
	indentationPerByte = 8
	outerLevels        = 16
)

const indentUnit = "  "

// indent lays out a compact JSON text, with room left for a final newline.
func indent(compact []byte) []byte {
	levels := math.MaxInt
	added := indentation(compact, levels)
	if added > spareIndentation+indentationPerByte*len(compact) {
		levels = outerLevels
		added = indentation(compact, levels)
	}

	out := make([]byte, 0, len(compact)+added+len("\n"))
	copied := 0
	for g := range gaps(compact, levels) {
		out = append(out, compact[copied:g.offset]...)
		out = append(out, g.first)
		for range g.depth {
			out = append(out, indentUnit...)
		}
		copied = g.offset
	}
	return append(out, compact[copied:]...)
}

// indentation returns how many bytes of white space a layout adds.
func indentation(compact []byte, levels int) int {
	total := 0
	for g := range gaps(compact, levels) {
		total += 1 + g.depth*len(indentUnit)
	}
	return total
}

// A gap is white space to put in: a space, or a line break and its indentation.
type gap struct {
	offset int
	first  byte
	depth  int
}

// gaps yields the gaps in the outer levels of a compact JSON text.
func gaps(compact []byte, levels int) iter.Seq[gap] {
	return func(yield func(gap) bool) {
		depth := 0
		for i := 0; i < len(compact); i++ {
			var g gap
			within := depth // of the object or array that g belongs to
			switch compact[i] {
			case '"':
				i = stringEnd(compact, i) - 1
				continue
			case ':':
				g = gap{offset: i + 1, first: ' '}
			case ',':
				g = gap{offset: i + 1, first: '\n', depth: depth}
			case '{', '[':
				if next := compact[i+1]; next == '}' || next == ']' {
					i++ // an empty one stays on its line
					continue
				}
				depth++
				within = depth
				g = gap{offset: i + 1, first: '\n', depth: depth}
			case '}', ']':
				depth--
				g = gap{offset: i, first: '\n', depth: depth}
			default:
				continue
			}
			if within > levels {
				continue
			}
			if !yield(g) {
				return
			}
		}
	}
}
