package session

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"time"

	"github.com/mcpctl/mcpctl/internal/launch"
	"github.com/mcpctl/mcpctl/internal/launch/proc"
	"github.com/mcpctl/mcpctl/internal/secret"
)

// These keep a child from filling the log.
const (
	longestLine    = 64 << 10
	linesPerSecond = 100
)

// RelayStderr makes the child of a target, if it has one, pass each line of its stderr to report, fit for a log.
func RelayStderr(target *launch.Target, report func(line string)) {
	command := target.Command
	if command == nil {
		return
	}
	target.Command = func() (proc.Command, func(), error) {
		cmd, cleanup, err := command()
		lines := &relay{secrets: target.Secrets, report: report}
		cmd.Stderr = io.MultiWriter(lines, cmp.Or(cmd.Stderr, io.Discard))
		return cmd, func() {
			lines.close()
			cleanup()
		}, err
	}
}

// A relay cuts what is written to it into lines. It waits for the end of each, so that it sees any secret whole.
type relay struct {
	secrets *secret.Redactor
	report  func(line string)

	line     []byte
	overlong bool

	second          time.Time // when the count began
	passed, dropped int
}

func (r *relay) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		r.overlong = r.overlong || len(r.line)+len(piece) > longestLine
		if !r.overlong {
			r.line = append(r.line, piece...)
		}
		if bytes.HasSuffix(piece, []byte("\n")) {
			r.endLine()
		}
	}
	return len(p), nil
}

func (r *relay) endLine() {
	line, overlong := bytes.TrimSpace(r.line), r.overlong
	r.line, r.overlong = r.line[:0], false
	if len(line) == 0 && !overlong {
		return
	}
	if time.Since(r.second) >= time.Second {
		r.tellDropped()
		r.second, r.passed = time.Now(), 0
	}
	r.passed++
	switch {
	case r.passed > linesPerSecond:
		r.dropped++
	case overlong:
		r.report("(a line of more than 64 KiB is left out)")
	default:
		r.report(r.secrets.Line(string(line)))
	}
}

func (r *relay) tellDropped() {
	if r.dropped > 0 {
		r.report(fmt.Sprintf("(%d more lines are left out)", r.dropped))
	}
	r.dropped = 0
}

func (r *relay) close() {
	r.endLine()
	r.tellDropped()
}
