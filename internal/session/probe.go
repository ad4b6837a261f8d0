package session

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpctl/mcpctl/internal/wire"
)

// probeTimeout is how long a server may ignore server/discover.
const probeTimeout = 3 * time.Second

func (o *Options) probeLimit() time.Duration { return min(probeTimeout, o.Timeout/2) }

// Connect reaches a server and shakes hands, in whichever revision it speaks.
func Connect(ctx context.Context, opts *Options) (*Session, error) {
	s, again, err := attempt(ctx, opts, opts.Timeout, true)
	if !again || ctx.Err() != nil {
		return s, err
	}
	// The likelier handshake gets the whole timeout, and the other a probe's share.
	limit := opts.Timeout
	if opts.LastProtocol != "" {
		limit = opts.probeLimit()
	}
	s, _, retryErr := attempt(ctx, opts, limit, false)
	if retryErr != nil && limit != opts.Timeout {
		return nil, err // the failure of the likelier one says more
	}
	return s, retryErr
}

// attempt opens a connection of its own, and closes it if the handshake fails. See [Session.shakeHands] for again.
func attempt(ctx context.Context, opts *Options, limit time.Duration, probe bool) (s *Session, again bool, err error) {
	ctx, cancel := withTimeout(ctx, limit)
	defer cancel()
	s, err = open(ctx, opts)
	if err != nil {
		return nil, false, opts.Secrets.Error(err)
	}
	// A child that ignores the probe is soon replaced, and with it any address that it has printed.
	isProbing := probe && opts.Protocol == "" && opts.LastProtocol == ""
	if child, ok := s.transport.(*child); ok && !isProbing {
		stop := child.relateWait(ctx)
		defer stop()
	}
	again, err = s.shakeHands(ctx, probe)
	if err != nil {
		err = s.explain(err) // while the child's own exit can still be told from ours
		s.Close()
		return nil, again, err
	}
	return s, false, nil
}

// shakeHands tries the likelier kind of handshake, then the other. It asks to go
// again, without the probe, when that may have hung or killed an older server.
func (s *Session) shakeHands(ctx context.Context, probe bool) (again bool, err error) {
	switch pinned, last := s.opts.Protocol, s.opts.LastProtocol; {
	case pinned >= wire.Stateless:
		return false, s.discover(ctx)
	case pinned != "" || s.opts.Endpoint != nil && s.opts.Endpoint.SSE:
		return false, s.initialize(ctx)
	case !probe || last != "" && last < wire.Stateless:
		return false, s.tryStateful(ctx)
	case last != "":
		return s.tryStateless(ctx)
	}
	return s.probe(ctx)
}

func (s *Session) tryStateful(ctx context.Context) error {
	refusal := s.initialize(ctx)
	if !declined(refusal) {
		return refusal
	}
	if err := s.discover(ctx); err != nil {
		return refusal
	}
	return nil
}

// tryStateless is for a server that was stateless when it was locked. Only a clear no lowers that revision.
func (s *Session) tryStateless(ctx context.Context) (again bool, err error) {
	err = s.discover(ctx)
	_, isChild := s.transport.(*child)
	switch {
	case disowns(err):
		err = s.initialize(ctx)
	case err != nil && !isChild && reachedServer(err):
		const hint = "%w\nIt spoke protocol %s when it was locked. If it no longer does, set protocol_version = %q"
		return false, fmt.Errorf(hint, err, s.opts.LastProtocol, lastStateful)
	}
	return isChild && (isTimeout(err) || errors.Is(err, errExited)), err
}

// probe is for a server that has never been locked. Servers and their proxies meet an unknown method in every way.
func (s *Session) probe(ctx context.Context) (again bool, err error) {
	probeCtx, cancel := withTimeout(ctx, s.opts.probeLimit())
	defer cancel()
	unusable := s.discover(probeCtx)
	switch {
	case unusable == nil || !reachedServer(unusable):
		return false, unusable
	case isTimeout(unusable) || !s.Alive():
		return true, unusable
	}
	err = s.initialize(ctx)
	if declined(err) && isPassing(unusable) {
		return false, unusable // so it may be stateless after all
	}
	return errors.Is(err, errExited), err
}

var errNoCommonRevision = errors.New("the server speaks no protocol revision that mcpctl does")

// declined reports whether a server has said no to a request. A passing failure is not a no.
func declined(err error) bool {
	if status, ok := errors.AsType[*statusError](err); ok {
		return !status.passing()
	}
	_, answered := errors.AsType[*RPCError](err)
	return answered || errors.Is(err, errNoCommonRevision)
}

// disowns is [declined], less what a server in trouble or a firewall might also say.
func disowns(err error) bool {
	if status, ok := errors.AsType[*statusError](err); ok {
		return slices.Contains([]int{http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed}, status.code)
	}
	rpc, answered := errors.AsType[*RPCError](err)
	return answered && rpc.Code != jsonrpc.CodeInternalError || errors.Is(err, errNoCommonRevision)
}

func isPassing(err error) bool {
	status, ok := errors.AsType[*statusError](err)
	return ok && status.passing()
}

func isTimeout(err error) bool { return errors.As(err, new(*timeoutError)) }

// reachedServer is false for a failure that no other handshake would be spared.
func reachedServer(err error) bool { return !errors.As(err, new(unsent)) }

// unsent marks the failure of a handshake's request that never left.
type unsent struct{ error }

func (e unsent) Unwrap() error { return e.error }
