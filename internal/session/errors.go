package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/state"
)

// The limits on what a server sends.
const (
	maxCatalog = 256 << 20
	maxEntries = 100_000
	maxPages   = 10_000
)

var (
	errTooLarge = errors.New("the server sent a message of more than 64 MiB, which is the limit")
	errInvalid  = errors.New("the server sent a message that is not valid JSON-RPC")
)

// An RPCError is a JSON-RPC error that the server itself sent. The SDK gives
// its own failures the same type, so that one is never let out of this package.
type RPCError struct {
	Code    int64
	message string
	data    []byte
}

func (e *RPCError) Error() string {
	return fmt.Sprintf("the server answered with error %d: %s", e.Code, e.message)
}

// Message returns the server's words: on one line, cut short, and with secrets replaced.
func (e *RPCError) Message() string { return e.message }

// InvalidParams reports whether the server rejected the request's parameters.
func (e *RPCError) InvalidParams() bool { return e.Code == jsonrpc.CodeInvalidParams }

// MethodNotFound reports whether the server does not have the request's method.
func (e *RPCError) MethodNotFound() bool { return e.Code == jsonrpc.CodeMethodNotFound }

// ResourceNotFound reports whether the server says, as it would before 2026-07-28, that a URI is unknown.
func (e *RPCError) ResourceNotFound() bool { return e.Code == -32002 }

// Needs returns the inputs without which the server has declined to act.
func (e *RPCError) Needs() []state.Input {
	if e.Code != mcp.CodeMissingRequiredClientCapabilities {
		return nil
	}
	required := exact.Lookup(e.data, "requiredCapabilities")
	return slices.DeleteFunc(state.Inputs(), func(i state.Input) bool { return exact.Lookup(required, string(i)) == nil })
}

// supports reports whether the refusal of a revision lists this one as supported.
func (e *RPCError) supports(version string) bool {
	members, _ := exact.Members(e.data)
	return lists(members["supported"], version)
}

// answerError converts the error of a response. One that is not of JSON-RPC's type is the SDK's, which makes up a
// response when a stream ends without one.
func (s *Session) answerError(err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, errInvalid) {
		return err
	}
	if sent, ok := errors.AsType[*jsonrpc.Error](err); ok {
		return &RPCError{Code: sent.Code, message: s.opts.Secrets.Quote(sent.Message), data: sent.Data}
	}
	return errors.New("the server closed the response stream without an answer")
}

// A timeoutError reports that a server took longer than its startup_timeout.
type timeoutError struct{ limit time.Duration }

func (e *timeoutError) Error() string {
	return fmt.Sprintf("timed out: the server did not answer within %s (if it needs longer, raise startup_timeout)",
		e.limit)
}

func withTimeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, &timeoutError{limit})
}

// explain is the last step of every error that leaves the package.
func (s *Session) explain(err error) error {
	if child, ok := s.transport.(*child); ok && err != nil && !errors.Is(err, context.Canceled) {
		err = child.explain(err)
	}
	return s.opts.Secrets.Error(err)
}
