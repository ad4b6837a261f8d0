package state

import (
	"bytes"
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

func outlineOf(lock []byte) *outline {
	const usualShare = 12
	o := &outline{text: make([]byte, 0, len(lock)/usualShare)}
	for {
		start := bytes.Index(lock, []byte(toolsStart))
		if start < 0 {
			break
		}
		start += len(toolsStart)
		o.text = append(o.text, lock[:start]...)
		lock = o.takeTools(lock[start:])
	}
	o.text = append(o.text, lock...)
	return o
}

// takeTools sets apart the members that text starts with, and returns what follows them.
func (o *outline) takeTools(text []byte) []byte {
	for separator := []byte("\n"); bytes.HasPrefix(text, separator); separator = []byte(",\n") {
		firstLine, _, _ := bytes.Cut(text[len(separator):], []byte("\n"))
		start := len(separator) + len(firstLine) - len("{")
		if text[start] != '{' {
			break
		}
		end := start + toolLength(text[start:])
		o.text = append(append(o.text, text[:start]...), "{}"...)
		o.tools = append(o.tools, text[start:end:end])
		o.ends = append(o.ends, len(o.text))
		text = text[end:]
	}
	return text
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

// decode returns nil unless the outline is proved.
func (o *outline) decode() *Lock {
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
