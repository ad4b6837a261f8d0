package mcpclient

import (
	"crypto/rand"
	"time"

	"github.com/mcpctl/mcpctl/internal/audit"
	"github.com/mcpctl/mcpctl/internal/exact"
)

// recorder returns the function that writes one call's audit records.
func (c *Client) recorder(start time.Time, address string, a *approval, parsed *exact.Node, arguments []byte) func(outcome string, status *int) error {
	if c.log == nil {
		return func(string, *int) error { return nil }
	}
	if parsed == nil {
		parsed, _ = exact.Parse(arguments) // what cannot be parsed is digested as it is
	}
	if parsed != nil {
		arguments = []byte(exact.Key(parsed))
	}
	r := audit.Record{ID: rand.Text(), Address: address, ArgumentsDigest: exact.Digest(arguments)}
	if a != nil {
		r.DefinitionDigest = a.digest()
	}
	return func(outcome string, status *int) error {
		r.Outcome, r.Status, r.DurationMS = outcome, status, float64(time.Since(start).Microseconds())/1000
		return c.log.Write(r)
	}
}
