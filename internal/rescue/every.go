package rescue

import (
	"context"
	"time"
)

// Every calls f at each interval, until ctx is done or stop is called. stop ends f's context, and waits for it.
func Every(ctx context.Context, interval time.Duration, f func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	done := Go(func() error {
		for ticks := time.Tick(interval); ; {
			select {
			case <-ticks:
				f(ctx)
			case <-ctx.Done():
				return nil
			}
		}
	})
	return func() {
		cancel()
		Resume(<-done)
	}
}
