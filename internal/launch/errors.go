package launch

// An Error is a reason not to start a server that trying again will not remove.
type Error struct {
	Kind Kind
	// Reason holds no text from a server or a registry.
	Reason string
	Cause  error // may be nil
	// Advice is a sentence that says what to do, or empty.
	Advice string
}

// A Kind says what stands in the way of a launch.
type Kind int

// The kinds.
const (
	Setup     Kind = iota // something on this machine, such as a credential
	Drift                 // its code is not what the lock pins
	Offline               // it needs the network
	NotCached             // it needs the network once, to fetch its package
)

func (e *Error) Error() string {
	message := e.Reason
	if e.Cause != nil {
		message += ": " + e.Cause.Error()
	}
	if e.Advice != "" {
		message += "\n" + e.Advice
	}
	return message
}

func (e *Error) Unwrap() error { return e.Cause }

func drifted(reason string, cause error) *Error {
	const advice = `The server was not started. Run "mcpctl plan" to review the change.`
	return &Error{Kind: Drift, Reason: reason, Cause: cause, Advice: advice}
}
