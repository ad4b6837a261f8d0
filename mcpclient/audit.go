package mcpclient

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"os"
	"os/user"
	"sync"
	"time"

	"github.com/mcpctl/mcpctl/internal/audit"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/wire"
)

// RecordRefusal notes in the audit log a call that never reached the gate, such as one to a name that
// [ModelList.Resolve] does not know. tool is SERVER/TOOL, or the name as it was given.
func (c *Client) RecordRefusal(ctx context.Context, tool string, arguments json.RawMessage) {
	if err := c.begin(); err != nil {
		return
	}
	defer c.calls.Done()
	c.log.entry(ctx, time.Now(), tool, nil, nil, orNone(arguments)).finish(StatusRefused)
}

// An auditLog is nil where there is none, and so are its entries.
type auditLog struct {
	file *audit.Log
	// user and host stand for a local caller. Either is empty if the system does not know it.
	user, host string

	mu   sync.Mutex
	lost error // the first record that could not be written after the fact
}

func openAuditLog(path string) (*auditLog, error) {
	if path == "" {
		return nil, nil
	}
	file, err := audit.Open(path)
	if err != nil {
		return nil, err
	}
	l := &auditLog{file: file}
	l.host, _ = os.Hostname()
	if current, err := user.Current(); err == nil {
		l.user = current.Username
	}
	return l, nil
}

// note writes a record of what has already happened, so a failure can only be reported later.
func (l *auditLog) note(r audit.Record) {
	if err := l.file.Write(r); err != nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.lost = cmp.Or(l.lost, err)
	}
}

func (l *auditLog) blocked(address, message string) {
	if l != nil {
		l.note(audit.Record{ID: rand.Text(), Address: address, Outcome: audit.Blocked, Message: message})
	}
}

func (l *auditLog) close() error {
	if l == nil {
		return nil
	}
	return errors.Join(l.lost, l.file.Close())
}

// An auditEntry is what the records of one call share.
type auditEntry struct {
	log    *auditLog
	start  time.Time
	record audit.Record
}

// entry takes nil for a tool that was not approved, and for arguments that were not parsed.
func (l *auditLog) entry(
	ctx context.Context, start time.Time, tool string, a *approval, parsed *exact.Node, arguments []byte,
) *auditEntry {
	if l == nil {
		return nil
	}
	if parsed == nil {
		parsed, _ = exact.Parse(arguments) // what cannot be parsed is digested as it is
	}
	if parsed != nil {
		arguments = []byte(exact.Key(parsed))
	}
	record := audit.Record{ID: rand.Text(), Address: tool, ArgumentsDigest: exact.Digest(arguments)}
	caller := CallerOf(ctx)
	if caller.Local {
		caller.Name = cmp.Or(caller.Name, l.user)
		caller.Host = cmp.Or(caller.Host, l.host)
	}
	record.Caller, record.Client, record.Host = caller.Name, caller.Client, caller.Host
	record.TraceID = wire.TraceOf(ctx).ID()
	if a != nil {
		record.DefinitionDigest = a.digest()
	}
	return &auditEntry{l, start, record}
}

// intend records that the call is about to be sent.
func (e *auditEntry) intend() error {
	if e == nil {
		return nil
	}
	return e.log.file.Write(e.stamped(audit.Intent))
}

// finish records how the call ended.
func (e *auditEntry) finish(status Status) {
	if e == nil {
		return
	}
	r := e.stamped(status.String())
	r.Status = new(int(status))
	e.log.note(r)
}

func (e *auditEntry) stamped(outcome string) audit.Record {
	r := e.record
	r.Outcome = outcome
	r.DurationMS = float64(time.Since(e.start).Microseconds()) / 1000
	return r
}
