package mcpclient

import (
	"log/slog"
	"sync"

	"github.com/mcpctl/mcpctl/internal/launch"
	"github.com/mcpctl/mcpctl/internal/session"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
)

// logFor returns the log of a connection that is opened for a caller, or nil.
func (c *Client) logFor(s *server, caller string) *slog.Logger {
	if c.opts.Log == nil {
		return nil
	}
	log := c.opts.Log.With("server", s.address)
	if caller != "" && !s.shared() {
		log = log.With("caller", hidden.Escape(caller))
	}
	return log
}

func logStderr(log *slog.Logger, target *launch.Target) {
	session.RelayStderr(target, func(line string) { log.Info("stderr", "line", line) })
}

// logLife logs that a connection has opened and, when it does, how it ends.
func (c *connection) logLife(log *slog.Logger) {
	log.Info("server connected")
	c.logEnd = sync.OnceFunc(func() {
		if err := c.Err(); err != nil {
			log.Warn("server lost", "error", err.Error())
		} else {
			log.Info("server closed")
		}
	})
	c.AfterEnd(c.logEnd)
}
