// Package audit writes the log of the gate's decisions.
package audit

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
)

// The outcomes that are not the status of a call.
const (
	Intent  = "intent"  // written before a call is sent
	Blocked = "blocked" // a sandbox kept a server from a host
)

// A Record is one line of the log. The records of one call share its ID.
type Record struct {
	Time             time.Time `json:"time"`
	ID               string    `json:"id"`
	Address          string    `json:"address"`
	DefinitionDigest string    `json:"definition_digest,omitempty"`
	ArgumentsDigest  string    `json:"arguments_digest,omitempty"`
	Outcome          string    `json:"outcome"`
	Status           *int      `json:"status,omitzero"`
	DurationMS       float64   `json:"duration_ms"`
	// Caller is who has called, with the program Client, from Host.
	Caller  string `json:"caller,omitempty"`
	Client  string `json:"client,omitempty"`
	Host    string `json:"host,omitempty"`
	TraceID string `json:"trace_id,omitempty"`
	// Message says what was blocked, and how to grant it.
	Message string `json:"message,omitempty"`
}

// A Log is a file that any number of goroutines and processes may append to. It may be rotated at any time.
type Log struct {
	path string

	mu   sync.Mutex
	file *os.File
	info os.FileInfo // of file
	end  int64       // where our last whole record ended
}

// Open opens the log at path, making it if need be.
func Open(path string) (*Log, error) {
	path, err := filepath.Abs(path)
	l := &Log{path: path}
	if err == nil {
		err = l.reopen()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open the audit log: %w", err)
	}
	return l, nil
}

// Write appends r, on a line of its own, to the file that now has the log's name.
func (l *Log) Write(r Record) error {
	r.Time = time.Now().UTC()
	line := append(hidden.EscapeJSON(exact.Marshal(r)), '\n')

	l.mu.Lock()
	defer l.mu.Unlock()
	err := l.followRotation()
	if err == nil {
		err = l.append(line)
	}
	if err != nil {
		return fmt.Errorf("cannot write the audit log: %w", err)
	}
	return nil
}

// Close closes the file.
func (l *Log) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.file.Close()
}

func (l *Log) followRotation() error {
	if named, err := os.Stat(l.path); err == nil && os.SameFile(named, l.info) {
		return nil
	}
	return l.reopen()
}

func (l *Log) reopen() error {
	file, err := os.OpenFile(l.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err != nil {
		_ = file.Close()
		return err
	}
	if l.file != nil {
		_ = l.file.Close() // each write to it has been checked
	}
	l.file, l.info, l.end = file, info, 0
	return nil
}

// append leaves no half of a record behind, and does not join one that a killed writer has left.
func (l *Log) append(line []byte) error {
	if !l.info.Mode().IsRegular() {
		_, err := l.file.Write(line)
		return err
	}
	unlock, err := lock(l.file)
	if err != nil {
		return err
	}
	defer unlock()

	size, err := l.file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	if size != l.end && l.isTornAt(size) {
		line = append([]byte("\n"), line...)
	}
	if _, err := l.file.Write(line); err != nil {
		_ = l.file.Truncate(size) // where that is forbidden, the next record starts a new line
		return err
	}
	l.end = size + int64(len(line))
	return nil
}

// isTornAt reports whether the log ends within a line. One that may not be read is taken to be whole.
func (l *Log) isTornAt(size int64) bool {
	file, err := os.Open(l.path)
	if err != nil {
		return false
	}
	defer file.Close()
	var last [1]byte
	_, err = file.ReadAt(last[:], size-1)
	return err == nil && last[0] != '\n'
}
