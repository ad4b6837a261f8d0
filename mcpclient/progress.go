package mcpclient

import (
	"context"
	"encoding/json"

	"github.com/mcpctl/mcpctl/internal/rescue"
)

// Progress is a tool's report on a call that is under way.
type Progress struct {
	Progress float64 `json:"progress"`
	Total    float64 `json:"total,omitempty"`
	Message  string  `json:"message,omitempty"`
}

type progressKey struct{}

// WithProgress returns a context that makes [Client.Call] ask for progress, and pass it to report on the calling
// goroutine. The call does not wait for report: it keeps to its timeout, and drops what report has no time for.
func WithProgress(ctx context.Context, report func(Progress)) context.Context {
	return context.WithValue(ctx, progressKey{}, report)
}

// reporting runs a call beside report, so that one that blocks cannot keep the call's place on its connection.
func reporting(report func(Progress), call func(updates chan<- Progress) (*Result, error)) (*Result, error) {
	const backlog = 64
	updates := make(chan Progress, backlog)
	var result *Result
	done := rescue.Go(func() (err error) {
		defer close(updates)
		result, err = call(updates)
		return err
	})
	for update := range updates {
		report(update)
	}
	err := <-done
	return result, err
}

// relay returns what turns a server's notifications into updates and into time, or nil if there is no use for them.
func (c *connection) relay(updates chan<- Progress, clock *clock) func(params []byte) {
	if updates == nil && !clock.isExtensible() {
		return nil
	}
	return func(params []byte) {
		clock.noteProgress()
		params, _ = c.secrets.JSON(params)
		var p Progress
		if err := json.Unmarshal(params, &p); err != nil {
			return
		}
		select {
		case updates <- p:
		default:
		}
	}
}
