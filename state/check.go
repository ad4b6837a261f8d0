package state

// A FailedCheck is a locked server, or one of its allowed tools, that does not meet a check block.
type FailedCheck struct {
	Check  string `json:"check"`
	Server string `json:"server"`
	Kind   Kind   `json:"kind"` // [KindServer] or [KindTool]
	Name   string `json:"name,omitempty"`
	// Message is the block's error_message, or why its condition has no value. It may quote the server.
	Message string `json:"message"`
	// Origin says who has set the check, and Source where.
	Origin Origin   `json:"origin"`
	Source Position `json:"source"`
}

// An Origin is where a check comes from.
type Origin string

// The origins.
const (
	FromProject Origin = "project"
	FromBase    Origin = "base"
	FromPolicy  Origin = "policy"
)
