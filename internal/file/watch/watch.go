// Package watch tells whether files have changed, cheaply enough to ask before each call.
// It goes by a time that no program can set, and by content for as long as that time is too recent to tell.
package watch

import (
	"os"
	"time"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// A Mark is how a file or a folder was at one moment. Take it before reading them. It is not safe for concurrent use.
type Mark struct {
	path string
	read func() string

	stamp   stamp
	settled bool    // a later change would be sure to give another stamp
	content *string // nil if the stamp made it needless to read
}

// A stamp is what the system records of a file. It is zero for one that is missing or is not a file, such as a pipe.
type stamp struct {
	device, inode uint64
	size          int64
	changed       time.Time
}

// File marks a file, which need not exist.
func File(path string) *Mark {
	m := &Mark{path: path, read: func() string { return digest(path) }}
	m.stamp, m.settled = stampOf(path)
	if !m.settled {
		m.content = new(m.read())
	}
	return m
}

// Folder marks what list says of a folder. Other entries may come and go.
func Folder(path string, list func() string) *Mark {
	m := &Mark{path: path, read: list}
	m.stamp, m.settled = stampOf(path)
	m.content = new(list())
	return m
}

// Changed reports whether the file or folder may differ from what was marked.
func (m *Mark) Changed() bool {
	stamp, settled := stampOf(m.path)
	if m.settled && stamp == m.stamp {
		return false
	}
	if m.content == nil || m.read() != *m.content {
		return true
	}
	m.stamp = stamp
	m.settled = settled
	return false
}

func digest(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "" // reading a pipe would use it up
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return err.Error()
	}
	return exact.Digest(content)
}
