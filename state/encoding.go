package state

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/file/textfile"
)

// FormatVersion is the version of the lock format that this release writes. It reads every earlier one too.
const FormatVersion = 2

// lockFile has no serial, time or overall hash, so that git can merge branches that update different servers.
// Its servers are spelled as in a plan, so no member can be stored without being compared.
type lockFile struct {
	FormatVersion int                `json:"format_version"`
	Servers       map[string]*Server `json:"servers,omitempty"`
}

// Encode returns the text of the lock file: the same bytes for the same lock.
func (l *Lock) Encode() []byte { return exact.Document(lockFile{FormatVersion, l.Servers}) }

// Decode reads the text of a lock file, which it keeps: data must not be changed afterwards.
// An error says how to recover.
func Decode(data []byte) (*Lock, error) {
	data, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	lock, err := decode(data)
	if err == nil {
		err = lock.validate()
	}
	if err != nil {
		return nil, diagnose(data, err)
	}
	return lock, nil
}

// decode reads the version before the body, which a newer release may have given any shape.
func decode(data []byte) (*Lock, error) {
	inPlace := func(start, end int) Definition { return data[start:end:end] }
	version, err := readVersion(data)
	switch {
	case err != nil:
		return nil, err
	case version > FormatVersion:
		return nil, &newerError{version}
	case version == 1:
		var file lockFile1
		if err := decodeBody(data, &file, inPlace); err != nil {
			return nil, err
		}
		return file.migrate(), nil
	}
	if lock := outlineOf(data).decode(); lock != nil {
		return lock, nil
	}
	// It has another layout, or a fault whose line is wanted.
	var file lockFile
	if err := decodeBody(data, &file, inPlace); err != nil {
		return nil, err
	}
	return &Lock{Servers: file.Servers}, nil
}

// readVersion stops at the version, which is the first member unless a tool has sorted them.
func readVersion(data []byte) (int, error) {
	dec := jsontext.NewDecoder(bytes.NewBuffer(data))
	start, err := dec.ReadToken()
	if err != nil {
		return 0, err
	}
	for start.Kind() == '{' && dec.PeekKind() != '}' {
		name, err := dec.ReadToken()
		if err != nil {
			return 0, err
		}
		if name.String() != "format_version" {
			if err := dec.SkipValue(); err != nil {
				return 0, err
			}
			continue
		}
		var version int
		if err := json.UnmarshalDecode(dec, &version); err == nil && version > 0 {
			return version, nil
		}
		break
	}
	return 0, errors.New("it has no valid format_version")
}

// decodeBody refuses an unknown member, which could be one that forbids something.
// It copies no definition: it has definitionAt return the one between two offsets.
func decodeBody[F lockFile | lockFile1](data []byte, file *F, definitionAt func(start, end int) Definition) error {
	located := json.UnmarshalFromFunc(func(dec *jsontext.Decoder, d *Definition) error {
		value, err := dec.ReadValue()
		end := int(dec.InputOffset())
		*d = definitionAt(end-len(value), end)
		return err
	})
	return json.Unmarshal(data, file, json.RejectUnknownMembers(true), json.WithUnmarshalers(located))
}

// A newerError reports a format that a later release wrote.
type newerError struct{ version int }

func (e *newerError) Error() string {
	return fmt.Sprintf("the lock has format version %d, and this mcpctl reads up to version %d",
		e.version, FormatVersion)
}

// diagnose adds the line of a fault, and the way to recover from it.
func diagnose(data []byte, err error) error {
	const (
		upgrade = "Upgrade mcpctl to use it"
		restore = `Restore it from version control ("git checkout -- ` + FileName + `"), ` +
			`or delete it and run "mcpctl apply" to review every server again`
		resolve = `Take one side whole ("git checkout --ours -- ` + FileName + `"), then run "mcpctl apply" ` +
			`to review what the other side approved`
	)
	_, isNewer := errors.AsType[*newerError](err)
	semantic, isSemantic := errors.AsType[*json.SemanticError](err)
	syntactic, isSyntactic := errors.AsType[*jsontext.SyntacticError](err)
	line := func(offset int64) int { return 1 + bytes.Count(data[:min(int(offset), len(data))], []byte("\n")) }

	switch {
	case hasConflictMarkers(data):
		return errors.New("the lock holds git conflict markers\n" + resolve)
	case isNewer:
		return fmt.Errorf("%w\n%s", err, upgrade)
	case errors.Is(err, json.ErrUnknownName):
		return fmt.Errorf("the lock has an unknown member, %q, on line %d\n"+
			"If a newer mcpctl wrote it: %s. Otherwise: %s",
			semantic.JSONPointer.LastToken(), line(semantic.ByteOffset), upgrade, restore)
	case isSyntactic:
		err = fmt.Errorf("line %d: %w", line(syntactic.ByteOffset), syntactic.Err)
	case isSemantic:
		err = fmt.Errorf("line %d: the value of %q is not valid", line(semantic.ByteOffset), semantic.JSONPointer)
	}
	return fmt.Errorf("the lock is damaged: %w\n%s", err, restore)
}

func hasConflictMarkers(data []byte) bool {
	for line := range bytes.Lines(data) {
		if bytes.HasPrefix(line, []byte("<<<<<<<")) || bytes.HasPrefix(line, []byte(">>>>>>>")) {
			return true
		}
	}
	return false
}
