package state

import (
	"bytes"
	"iter"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpctl/mcpctl/internal/rescue"
)

// How [Lock.Encode] opens the tools of a catalog, and closes each of them.
const (
	toolsStart = "\n        \"tools\": {"
	toolEnd    = "\n          }"
)

// An outline is the text of a lock with {} in the place of each tool. Tools are nearly all of a lock,
// and set apart they can be checked on every processor.
//
// Their indentation only suggests where they are. The proof is that each is a JSON value, and that the outline is
// a lock with a definition in each of their places.
type outline struct {
	text  []byte
	tools []Definition
	ends  []int // of their places in text
}

// outlineOf copies nothing of a lock in another layout, such as one with CRLF: its outline has no tools.
func outlineOf(lock []byte) *outline {
	const usualShare = 12
	o := new(outline)
	copied := 0
	for start, end := range toolsIn(lock) {
		if o.text == nil {
			o.text = make([]byte, 0, len(lock)/usualShare)
		}
		o.text = append(o.text, lock[copied:start]...)
		o.text = append(o.text, "{}"...)
		o.tools = append(o.tools, lock[start:end:end])
		o.ends = append(o.ends, len(o.text))
		copied = end
	}
	if o.tools != nil {
		o.text = append(o.text, lock[copied:]...)
	}
	return o
}

// toolsIn yields the offsets between which each tool seems to lie.
func toolsIn(lock []byte) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for end := 0; ; {
			next := bytes.Index(lock[end:], []byte(toolsStart))
			if next < 0 {
				return
			}
			end += next + len(toolsStart)
			for separator := []byte("\n"); bytes.HasPrefix(lock[end:], separator); separator = []byte(",\n") {
				firstLine, _, _ := bytes.Cut(lock[end+len(separator):], []byte("\n"))
				start := end + len(separator) + len(firstLine) - len("{")
				if lock[start] != '{' {
					break
				}
				end = start + toolLength(lock[start:])
				if !yield(start, end) {
					return
				}
			}
		}
	}
}

// toolLength looks only at closing braces, which is several times as fast as a search for [toolEnd].
func toolLength(text []byte) (length int) {
	for !bytes.HasSuffix(text[:length], []byte(toolEnd)) {
		brace := bytes.IndexByte(text[length:], '}')
		if brace < 0 {
			return len(text)
		}
		length += brace + 1
	}
	return length
}

// decode returns nil unless the outline has tools, and is proved.
func (o *outline) decode() *Lock {
	if o.tools == nil {
		return nil
	}
	var file lockFile
	placed := 0
	decoded := rescue.Go(func() error {
		return decodeBody(o.text, &file, func(start, end int) Definition {
			if placed == len(o.ends) || end != o.ends[placed] || end-start != len("{}") {
				return o.text[start:end:end]
			}
			placed++
			return o.tools[placed-1]
		})
	})
	var invalid atomic.Bool
	rescue.Range(len(o.tools), func(i int) {
		if !jsontext.Value(o.tools[i]).IsValid() {
			invalid.Store(true)
		}
	})
	if err := <-decoded; err != nil || invalid.Load() || placed < len(o.tools) {
		return nil
	}
	return &Lock{Servers: file.Servers}
}
