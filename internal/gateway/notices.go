package gateway

import (
	"errors"

	"github.com/mcpctl/mcpctl/internal/workspace"
)

// These name no file and quote none, since what is in them is text that nobody has approved.
const (
	unreadable = "the gateway cannot read its configuration and lock"
	noLock     = `there is no lock yet, so no tool is approved. ` +
		`Tell the user to run "mcpctl apply" in a terminal, in the folder of the configuration`
)

// lacksLock reports whether all that is wrong with the files is that nothing has been approved yet.
func (v *view) lacksLock() bool { return errors.Is(v.reading.Err, workspace.ErrNoLock) }

// problem tells a model why nothing is served.
func (v *view) problem() string {
	if v.lacksLock() {
		return noLock
	}
	return unreadable
}
