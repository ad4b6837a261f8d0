// Package audit writes the log of the gate's decisions.
package audit

import (
	"fmt"
	"os"
	"time"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
)

// Intent is the outcome in the record that is written before a call is sent.
const Intent = "intent"

// A Record is one line of the log. The records of one call share its ID.
type Record struct {
	Time             time.Time `json:"time"`
	ID               string    `json:"id"`
	Address          string    `json:"address"`
	DefinitionDigest string    `json:"definition_digest,omitempty"`
	ArgumentsDigest  string    `json:"arguments_digest"`
	Outcome          string    `json:"outcome"`
	Status           *int      `json:"status,omitzero"`
	DurationMS       float64   `json:"duration_ms"`
}

// A Log is a file that any number of goroutines and processes may append to.
type Log struct{ file *os.File }

// Open opens the log at path, making it if need be.
func Open(path string) (*Log, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return nil, fmt.Errorf("cannot open the audit log: %w", err)
	}
	return &Log{file}, nil
}

// Write appends r in one write, which the system does not interleave with another.
func (l *Log) Write(r Record) error {
	r.Time = time.Now().UTC()
	if _, err := l.file.Write(append(hidden.EscapeJSON(exact.Marshal(r)), '\n')); err != nil {
		return fmt.Errorf("cannot write the audit log: %w", err)
	}
	return nil
}

// Close closes the file.
func (l *Log) Close() error { return l.file.Close() }
