package session

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
)

// relateWait shows the stderr of a child that is slow to shake hands, until stop is called.
// It may be waiting for a person, to whom it has given an address to log in at.
func (c *child) relateWait(ctx context.Context) (stop func()) {
	const patience, pause, mostReports = 2 * time.Second, 250 * time.Millisecond, 10
	ctx, cancel := context.WithCancel(ctx)
	done := rescue.Go(func() error {
		var shown []string
		var before string
		for wait, reports := patience, 0; reports < mostReports; wait = pause {
			select {
			case <-time.After(wait):
			case <-ctx.Done():
				return nil
			}
			now := c.lastWords()
			isSettled := now == before // else a secret may be half written
			before = now
			lines := slices.DeleteFunc(strings.Split(now, "\n"), func(line string) bool {
				return line == "" || slices.Contains(shown, line)
			})
			if isSettled && len(lines) > 0 {
				c.opts.Warn("It has not answered yet, and its stderr says:\n" + hidden.Lines("  | ", strings.Join(lines, "\n")))
				shown = append(shown, lines...)
				reports++
			}
		}
		return nil
	})
	return func() {
		cancel()
		rescue.Resume(<-done)
	}
}
