package mcpclient

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/mcpctl/mcpctl/state"
)

// errTimeout is the cause of a call that the server took too long over.
var errTimeout error = timeoutError{}

type timeoutError struct{}

func (timeoutError) Error() string        { return "timed out" }
func (timeoutError) Is(target error) bool { return target == context.DeadlineExceeded }

// A clock keeps a call to its policy's timeout. Progress starts that again, up to max_timeout,
// and both start again when the server gets an answer that it had to wait for.
type clock struct {
	policy      *state.Policy
	waitedUntil func() time.Time
	start       time.Time
	heard       atomic.Int64 // the time from start to the last progress
}

// run returns a context that ends when the time is up.
func (c *clock) run(ctx context.Context) (_ context.Context, stop func()) {
	c.start = time.Now()
	ctx, cancel := context.WithCancelCause(ctx)
	var timer atomic.Pointer[time.Timer]
	var check func()
	check = func() {
		left := time.Until(c.deadline())
		if left <= 0 || ctx.Err() != nil {
			cancel(errTimeout)
			return
		}
		timer.Store(time.AfterFunc(left, check))
	}
	timer.CompareAndSwap(nil, time.AfterFunc(time.Duration(c.policy.Timeout), check))
	return ctx, func() {
		cancel(nil)
		timer.Load().Stop()
	}
}

// isExtensible reports whether progress gives a call more time.
func (c *clock) isExtensible() bool { return c.policy.MaxTimeout > c.policy.Timeout }

func (c *clock) noteProgress() { c.heard.Store(int64(time.Since(c.start))) }

func (c *clock) deadline() time.Time {
	timeout := time.Duration(c.policy.Timeout)
	longest := max(timeout, time.Duration(c.policy.MaxTimeout))
	resumed := max(c.waitedUntil().Sub(c.start), 0)
	heard := max(resumed, time.Duration(c.heard.Load()))
	return c.start.Add(min(heard+timeout, resumed+longest))
}

// limit says which limit a call has run into.
func (c *clock) limit() string {
	wasProgressing := time.Since(c.start)-time.Duration(c.heard.Load()) < time.Duration(c.policy.Timeout)
	if c.isExtensible() && wasProgressing {
		return "max_timeout of " + c.policy.MaxTimeout.String()
	}
	return "timeout of " + c.policy.Timeout.String()
}
