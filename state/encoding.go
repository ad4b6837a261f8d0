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

// FormatVersion is the version of the lock format that this release writes.
const FormatVersion = 1

// lockFile has no serial, time or overall hash, so that git can merge
// branches that update different servers.
type lockFile struct {
	FormatVersion int                `json:"format_version"`
	Servers       map[string]*Server `json:"servers,omitempty"`
}

// Encode returns the text of the lock file: the same bytes for the same lock.
func (l *Lock) Encode() []byte { return exact.Document(lockFile{FormatVersion, l.Servers}) }

// Decode reads the text of a lock file, which it keeps: data must not be changed
// afterwards. An error says how to recover.
func Decode(data []byte) (*Lock, error) {
	data, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	// Definitions are nearly all of a lock. They stay where they are.
	inPlace := json.UnmarshalFromFunc(func(dec *jsontext.Decoder, d *Definition) error {
		value, err := dec.ReadValue()
		end := int(dec.InputOffset())
		*d = data[end-len(value) : end : end]
		return err
	})
	var file lockFile
	err = json.Unmarshal(data, &file, json.RejectUnknownMembers(true), json.WithUnmarshalers(inPlace))
	lock := &Lock{Servers: file.Servers}
	if err == nil && file.FormatVersion != FormatVersion {
		err = errors.New("it has no valid format_version")
	}
	if err == nil {
		err = lock.validate()
	}
	if err != nil {
		return nil, diagnose(data, err)
	}
	return lock, nil
}

func diagnose(data []byte, err error) error {
	const (
		upgrade = "Upgrade mcpctl to use it"
		restore = `Restore it from version control ("git checkout -- ` + FileName + `"), ` +
			`or delete it and run "mcpctl apply" to review every server again`
		resolve = `Take one side whole ("git checkout --ours -- ` + FileName + `"), then run "mcpctl apply" ` +
			`to review what the other side approved`
	)
	var header struct {
		FormatVersion int `json:"format_version"`
	}
	_ = json.Unmarshal(data, &header, exact.Lenient) // the version comes first, so damage after it does not matter
	semantic, isSemantic := errors.AsType[*json.SemanticError](err)
	syntactic, isSyntactic := errors.AsType[*jsontext.SyntacticError](err)
	line := func(offset int64) int { return 1 + bytes.Count(data[:min(int(offset), len(data))], []byte("\n")) }

	switch {
	case bytes.HasPrefix(data, []byte("<<<<<<<")) || bytes.Contains(data, []byte("\n<<<<<<<")) || bytes.Contains(data, []byte("\n>>>>>>>")):
		return errors.New("the lock holds git conflict markers\n" + resolve)
	case header.FormatVersion > FormatVersion:
		return fmt.Errorf("the lock has format version %d, and this mcpctl reads up to version %d\n%s", header.FormatVersion, FormatVersion, upgrade)
	case errors.Is(err, json.ErrUnknownName):
		return fmt.Errorf("the lock has an unknown member, %q, on line %d\nIf a newer mcpctl wrote it: %s. Otherwise: %s",
			semantic.JSONPointer.LastToken(), line(semantic.ByteOffset), upgrade, restore)
	case isSyntactic:
		err = fmt.Errorf("line %d: %w", line(syntactic.ByteOffset), syntactic.Err)
	case isSemantic:
		err = fmt.Errorf("line %d: the value of %q is not valid", line(semantic.ByteOffset), semantic.JSONPointer)
	}
	return fmt.Errorf("the lock is damaged: %w\n%s", err, restore)
}
