package mcpclient

import (
	"errors"
	"fmt"

	"github.com/mcpctl/mcpctl/internal/rescue"
)

// A Status is how a call ended. The values are the exit codes of the mcpctl command.
type Status int

// The statuses.
const (
	StatusOK        Status = iota
	StatusError            // a fault in usage, the lock or a credential
	StatusDrift            // the tool is not yet approved, or no longer matches the lock
	StatusRefused          // policy forbids the call
	StatusArguments        // the arguments were rejected: a corrected call can succeed
	StatusToolError        // the tool ran and answered isError; there is a result too
	StatusNotSent          // the server failed before the call was sent: it is safe to retry
	StatusUncertain        // the call was sent and gave no usable result: it may have run
)

func (s Status) String() string {
	names := [...]string{"ok", "error", "drift", "refused", "invalid-arguments", "tool-error", "not-sent", "uncertain"}
	if s < 0 || int(s) >= len(names) {
		return fmt.Sprintf("Status(%d)", int(s))
	}
	return names[s]
}

// An Error is why a call did not succeed. It holds no secret.
type Error struct {
	Status Status
	// Reason holds no text from the server but what the lock approves, so it may be shown to a model.
	Reason string
	// Cause may quote the server. It is for people and logs, and may be nil.
	Cause error

	advice string // what a person at the command line should do
}

func (e *Error) Error() string {
	message := e.Reason
	if e.Cause != nil {
		message += ": " + e.Cause.Error()
	}
	if e.advice != "" {
		message += "\n" + e.advice
	}
	return message
}

func (e *Error) Unwrap() error { return e.Cause }

// ErrArgumentLimit is the Cause of the one refusal that other arguments can
// overcome: the policy limits a parameter to certain values.
var ErrArgumentLimit = errors.New("see arguments in its allow block")

// StatusOf returns the status of any error, and [StatusOK] for nil.
func StatusOf(err error) Status {
	if err == nil {
		return StatusOK
	}
	_, panicked := errors.AsType[*rescue.Panic](err)
	if e, ok := errors.AsType[*Error](err); ok && !panicked {
		return e.Status
	}
	return StatusError
}

func failure(status Status, format string, args ...any) *Error {
	return &Error{Status: status, Reason: fmt.Sprintf(format, args...)}
}

func (e *Error) because(cause error) *Error {
	e.Cause = cause
	return e
}

func (e *Error) advise(advice string) *Error {
	e.advice = advice
	return e
}

const (
	reviewAdvice = `Nothing was sent. Run "mcpctl plan" to review the change.`
	applyAdvice  = `Nothing was sent. Run "mcpctl apply" to review and approve it.`
)
