package mcpclient

import (
	"errors"
	"fmt"

	"github.com/mcpctl/mcpctl/internal/launch"
	"github.com/mcpctl/mcpctl/internal/launch/oauth"
	"github.com/mcpctl/mcpctl/internal/pool"
	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/internal/session"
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
	// Rejection is a server's own reason for rejecting the arguments, if it gave one. Like the text of a result,
	// it is live text with the secrets replaced.
	Rejection string

	advice string // what a person should do
	kind   error  // what [errors.Is] finds besides Cause; may be nil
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

// Is reports whether e is of one of the kinds below.
func (e *Error) Is(target error) bool { return target == e.kind }

// The kinds of error that an option, or another call, can overcome. Test for them with [errors.Is].
var (
	// ErrMutation is the refusal of a tool that needs [Options.AllowMutation].
	ErrMutation = errors.New("mutation is not allowed")
	// ErrOffline reports that [Options.Offline] has ruled out a tool, a server or a download.
	ErrOffline = errors.New("the network is ruled out")
	// ErrArgumentLimit is the refusal of arguments that are outside the limits of the policy.
	ErrArgumentLimit = errors.New("see arguments in its allow block")
	// ErrUnconfirmed is the refusal of a tool that needs [WithConfirm].
	ErrUnconfirmed = errors.New("nobody can confirm the call")
	// ErrDeclined reports that the person who was asked has not said yes.
	ErrDeclined = errors.New("the call was declined")
)

// The refusals of a tool that the lock allows.
var (
	errVoidLimit = errors.New("a limit names no parameter")
	errVetoed    = errors.New("it has expired, or the application refuses it")
)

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

func (e *Error) as(kind error) *Error {
	e.kind = kind
	return e
}

// fromLaunch gives its status to a reason not to start a server. It returns any other error as it is.
func fromLaunch(err error) error {
	cause, ok := errors.AsType[*launch.Error](err)
	if !ok {
		return err
	}
	e := &Error{Status: StatusError, Reason: cause.Reason, Cause: cause.Cause, advice: cause.Advice}
	switch cause.Kind {
	case launch.Drift:
		e.Status = StatusDrift
	case launch.Offline:
		e.Status = StatusRefused
		e.kind = ErrOffline
	case launch.NotCached:
		e.Status = StatusNotSent
		e.kind = ErrOffline
	}
	return e
}

// unreachable gives its status to an error from before a call was sent.
func unreachable(address string, err error) error {
	err = fromLaunch(err)
	if _, classified := errors.AsType[*Error](err); classified || isReloaded(err) || errors.Is(err, pool.ErrClosed) {
		return err
	}
	if auth, ok := errors.AsType[*oauth.Error](err); ok && auth.Lasting {
		return failure(StatusError, "%s is not authorised", address).because(err)
	}
	if session.IsForbidden(err) {
		return failure(StatusError, "%s has forbidden the request", address).because(err).
			advise("It was not acted on. Check what the credential is permitted to do.")
	}
	return failure(StatusNotSent, "%s could not be reached", address).because(err)
}

const (
	reviewAdvice = `Nothing was sent. Run "mcpctl plan" to review the change.`
	applyAdvice  = `Nothing was sent. Run "mcpctl apply" to review and approve it.`
)
