package wire

import (
	"context"
	"strings"
)

// The names of W3C Trace Context, both as headers and as members of _meta.
const (
	TraceParent = "traceparent"
	TraceState  = "tracestate"
)

// A Trace is a place in a distributed trace. The zero value is none.
type Trace struct{ Parent, State string }

// ParseTrace returns the zero Trace for a parent that is not valid, and leaves out a state that is not.
// A server may show either to anyone, so neither is a way to send it free text of any length.
func ParseTrace(parent, state string) Trace {
	const length, longestState = len("00--0123456789abcdef-00") + 32, 512
	// A later version may add fields, which are dropped.
	if len(parent) > length && parent[length] == '-' && !strings.HasPrefix(parent, "00") {
		parent = parent[:length]
	}
	fields := strings.Split(parent, "-")
	valid := len(fields) == 4 && isHex(fields[0], 2) && fields[0] != "ff" &&
		isID(fields[1], 32) && isID(fields[2], 16) && isHex(fields[3], 2)
	if !valid {
		return Trace{}
	}
	if len(state) > longestState || strings.ContainsFunc(state, func(r rune) bool { return r < ' ' || r > '~' }) {
		state = ""
	}
	return Trace{Parent: "00" + parent[2:], State: state}
}

func isHex(s string, digits int) bool {
	return len(s) == digits && strings.Trim(s, "0123456789abcdef") == ""
}

func isID(s string, digits int) bool { return isHex(s, digits) && strings.Trim(s, "0") != "" }

// ID returns the id of the whole trace, or "".
func (t Trace) ID() string {
	_, rest, _ := strings.Cut(t.Parent, "-")
	id, _, _ := strings.Cut(rest, "-")
	return id
}

// All yields the names and values that t has.
func (t Trace) All(yield func(name, value string) bool) {
	if t.Parent != "" && yield(TraceParent, t.Parent) && t.State != "" {
		yield(TraceState, t.State)
	}
}

type traceKey struct{}

// WithTrace returns a context whose calls belong to t.
func WithTrace(ctx context.Context, t Trace) context.Context {
	return context.WithValue(ctx, traceKey{}, t)
}

// TraceOf returns the zero Trace for a context that has none.
func TraceOf(ctx context.Context) Trace {
	t, _ := ctx.Value(traceKey{}).(Trace)
	return t
}
