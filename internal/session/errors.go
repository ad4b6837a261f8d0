package session

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// The limits on what a server sends.
const (
	maxCatalog = 256 << 20
	maxEntries = 100_000
	maxPages   = 10_000
)

var errTooLarge = errors.New("the server sent a message of more than 64 MiB, which is the limit")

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

// InvalidParams reports whether the server rejected the request's parameters.
func (e *RPCError) InvalidParams() bool { return e.Code == jsonrpc.CodeInvalidParams }

func (e *RPCError) supports(version string) bool {
	members, _ := exact.Members(e.data)
	return lists(members["supported"], version)
}

func (s *Session) answerError(err error) error {
	if wire, ok := errors.AsType[*jsonrpc.Error](err); ok {
		return &RPCError{wire.Code, s.opts.Secrets.Quote(wire.Message), wire.Data}
	} else if err != nil {
		return errors.New("the server closed the response stream without an answer")
	}
	return nil
}

// A timeoutError reports that a server took longer than its startup_timeout.
type timeoutError struct{ limit time.Duration }

func (e *timeoutError) Error() string {
	return fmt.Sprintf("timed out: the server did not answer within %s (if it needs longer, raise startup_timeout)", e.limit)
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
