package session

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/internal/secret"
)

var errNullTools = errors.New(`its "tools" are null, and not an array`)

// A page is one answer to a list request.
type page struct {
	entries []entry
	cursor  []byte // a JSON string, or nil on the last page
}

// An entry is one item of a page.
type entry struct {
	text  []byte
	names []string // more than one if the member is repeated
	fault string   // why readers could disagree on it
}

// readPage returns the entries of a result, with their secrets replaced.
func readPage(result Result, l list, secrets *secret.Redactor) (*page, error) {
	entries, err := readEntries(result, l, secrets)
	if err != nil {
		return nil, fmt.Errorf("the answer cannot be used: %w", err)
	}
	p := &page{entries: entries}
	if cursor := result.Members["nextCursor"]; !isAbsent(cursor) {
		p.cursor = cursor
	}
	return p, nil
}

func readEntries(result Result, l list, secrets *secret.Redactor) ([]entry, error) {
	if err := checkPage(result, l); err != nil {
		return nil, err
	}
	texts := result.lists[l.member]
	entries, errs := make([]entry, len(texts)), make([]error, len(texts))
	rescue.Range(len(texts), func(i int) {
		text, _ := secrets.JSON(texts[i])
		entries[i], errs[i] = readEntry(text, l.key)
	})
	return entries, cmp.Or(errs...)
}

// checkPage requires the list to be there: a page without one must not pass for an empty catalog.
func checkPage(result Result, l list) error {
	list, cursor, resultType := result.Members[l.member], result.Members["nextCursor"], result.Members["resultType"]
	isNull := string(list) == "null" // as some servers write an empty list
	switch {
	case !bytes.HasPrefix(result.Raw, []byte("{")):
		return errors.New("it is not a JSON object")
	case result.Members == nil:
		return jsontext.ErrDuplicateName
	case !isAbsent(resultType) && exact.Text(resultType) != "complete":
		return errors.New("it is not a complete result")
	case !isAbsent(cursor) && cursor[0] != '"':
		return errors.New("nextCursor is not a string")
	case isNull && l.member == "tools":
		return errNullTools // for them that is not taken on trust
	case !isNull && !bytes.HasPrefix(list, []byte("[")):
		return fmt.Errorf("it has no %q array", l.member)
	case len(result.lists[l.member]) > maxEntries:
		return errTooManyEntries
	}
	return nil
}

// readEntry reads nearly every entry once. Only a faulty one is read again, to find its names and its fault.
func readEntry(text []byte, key string) (e entry, err error) {
	if err := exact.CheckDepth(text); err != nil {
		return entry{}, err
	}
	e.text = text
	e.names, err = namesOf(text, key)
	if err != nil {
		e.fault = faultOf(text)
		e.names, err = namesOf(text, key, exact.Lenient)
	}
	return e, err
}

func namesOf(text []byte, key string, opts ...jsontext.Options) (names []string, err error) {
	err = exact.Read(text, func(r *exact.Reader) (err error) {
		if r.Kind() != '{' {
			_, err = r.Value()
			return err
		}
		_, err = r.Object(func(name string) error {
			value, err := r.Value()
			if name == key {
				names = append(names, exact.Text(value))
			}
			return err
		})
		return err
	}, opts...)
	return names, err
}

// faultOf says why readers could disagree on a value, or returns "".
func faultOf(text jsontext.Value) string {
	switch {
	case text.IsValid():
		return ""
	case text.IsValid(jsontext.AllowDuplicateNames(true)):
		return "it repeats a member"
	}
	return "it is not valid UTF-8"
}
