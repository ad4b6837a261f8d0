// Package exact handles JSON without changing what it says: member order is
// kept, numbers are never rounded, and names match case-sensitively.
package exact

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// MaxMessage is the size of the largest message, batch line or set of arguments: 64 MiB.
const MaxMessage = 64 << 20

// MaxDepth is how deeply objects and arrays may nest.
const MaxDepth = 256

// ErrTooDeep reports nesting past [MaxDepth].
var ErrTooDeep = fmt.Errorf("JSON is nested more than %d levels deep, which is the limit", MaxDepth)

// Lenient accepts repeated member names and invalid UTF-8. It is for finding
// where a value ends, and for passing a value on unread.
var Lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// A Reader walks a JSON text in one pass. The values that it returns are slices of that text.
type Reader struct {
	text   []byte
	buffer bytes.Buffer
	dec    jsontext.Decoder
}

var readers = sync.Pool{New: func() any { return new(Reader) }}

// Read has read consume the one value that text must hold.
func Read(text []byte, read func(*Reader) error, opts ...json.Options) error {
	r := readers.Get().(*Reader)
	r.text = text
	r.buffer = *bytes.NewBuffer(text)
	r.dec.Reset(&r.buffer, opts...)
	defer func() {
		// A pooled reader must not keep the text alive.
		r.text = nil
		r.buffer = bytes.Buffer{}
		r.dec.Reset(&r.buffer)
		readers.Put(r)
	}()
	if err := read(r); err != nil {
		if errors.Is(err, io.EOF) {
			return io.ErrUnexpectedEOF
		}
		return err
	}
	if len(bytes.TrimLeft(text[r.dec.InputOffset():], " \t\r\n")) > 0 {
		return errors.New("unexpected text after the JSON value")
	}
	return nil
}

// Kind returns the kind of the next value.
func (r *Reader) Kind() jsontext.Kind { return r.dec.PeekKind() }

// Value reads the next value whole.
func (r *Reader) Value() ([]byte, error) {
	value, err := r.dec.ReadValue()
	if err != nil {
		return nil, err
	}
	end := int(r.dec.InputOffset())
	return r.text[end-len(value) : end : end], nil
}

// Object reads an object and returns its text. member must read one value each time.
func (r *Reader) Object(member func(name string) error) ([]byte, error) {
	return r.container('{', '}', "an object", func() error {
		name, err := r.dec.ReadToken()
		if err != nil {
			return err
		}
		return member(name.String())
	})
}

// Array reads an array and returns its text. element must read one value each time.
func (r *Reader) Array(element func() error) ([]byte, error) {
	return r.container('[', ']', "an array", element)
}

func (r *Reader) container(open, end jsontext.Kind, want string, next func() error) ([]byte, error) {
	token, err := r.dec.ReadToken()
	switch {
	case err != nil:
		return nil, err
	case token.Kind() != open:
		return nil, fmt.Errorf("expected %s", want)
	case r.dec.StackDepth() > MaxDepth:
		return nil, ErrTooDeep
	}
	start := r.dec.InputOffset() - 1
	for r.Kind() != end {
		if err := next(); err != nil {
			return nil, err
		}
	}
	_, err = r.dec.ReadToken()
	return r.text[start:r.dec.InputOffset():r.dec.InputOffset()], err
}

// Members returns the members of an object, unread. Only its own names must be unique.
// With an error, it returns those that came before the fault.
func Members(object []byte) (map[string][]byte, error) {
	return MembersFunc(object, func(r *Reader, _ string) ([]byte, error) { return r.Value() })
}

// MembersFunc is [Members] with a function that reads each value, and returns its text.
func MembersFunc(object []byte, value func(r *Reader, name string) ([]byte, error)) (map[string][]byte, error) {
	members := make(map[string][]byte)
	err := Read(object, func(r *Reader) error {
		_, err := r.Object(func(name string) (err error) {
			if _, repeated := members[name]; repeated {
				return jsontext.ErrDuplicateName
			}
			members[name], err = value(r, name)
			return err
		})
		return err
	}, Lenient)
	return members, err
}
