package session

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpctl/mcpctl/internal/exact"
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

// readPage replaces the secrets in a page, and splits it into entries.
func readPage(result []byte, l list, secrets *secret.Redactor) (*page, error) {
	text, redacted := secrets.JSON(result)
	// One strict pass reads nearly every page. Only a faulty one is read again to find the culprits.
	p, err := parsePage(text, l)
	if _, faulty := errors.AsType[*jsontext.SyntacticError](err); faulty {
		p, err = parseFaultyPage(text, l)
	}
	if err != nil {
		return nil, fmt.Errorf("the answer cannot be used: %w", err)
	}
	if redacted && p.cursor != nil {
		members, _ := exact.Members(result) // the server needs its cursor back as it was
		p.cursor = members["nextCursor"]
	}
	return p, nil
}

func parsePage(text []byte, l list, opts ...jsontext.Options) (*page, error) {
	p := new(page)
	err := exact.Read(text, func(r *exact.Reader) error { return p.read(r, l) }, opts...)
	return p, err
}

// parseFaultyPage accepts faults within the entries, and notes them there. The page's own members must be sound.
func parseFaultyPage(text []byte, l list) (*page, error) {
	if _, err := exact.Members(text); err != nil {
		return nil, err
	}
	p, err := parsePage(text, l, exact.Lenient)
	for i := range p.entries {
		p.entries[i].fault = faultOf(p.entries[i].text)
	}
	return p, err
}

// read requires the list to be there: a page without one must not pass for an empty catalog.
func (p *page) read(r *exact.Reader, l list) error {
	listed := false
	_, err := r.Object(func(name string) error {
		if name == l.member && r.Kind() == '[' {
			listed = true
			_, err := r.Array(func() error { return p.readEntry(r, l.key) })
			return err
		}
		value, err := r.Value()
		switch {
		case err != nil:
			return err
		case string(value) == "null":
			// Some servers write an empty list so. For tools that is not taken on trust.
			if name == l.member && l.member == "tools" {
				return errNullTools
			}
			listed = listed || name == l.member
		case name == "nextCursor" && value[0] != '"':
			return errors.New("nextCursor is not a string")
		case name == "nextCursor":
			p.cursor = value
		case name == "resultType" && exact.Text(value) != "complete":
			return errors.New("it is not a complete result")
		}
		return nil
	})
	if err == nil && !listed {
		return fmt.Errorf("it has no %q array", l.member)
	}
	return err
}

func (p *page) readEntry(r *exact.Reader, key string) (err error) {
	if len(p.entries) == maxEntries {
		return errTooManyEntries
	}
	var e entry
	if r.Kind() != '{' {
		e.text, err = r.Value()
	} else {
		e.text, err = r.Object(func(name string) error {
			value, err := r.Value()
			if name == key {
				e.names = append(e.names, exact.Text(value))
			}
			return err
		})
	}
	if err != nil {
		return err
	}
	p.entries = append(p.entries, e)
	return exact.CheckDepth(e.text)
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
