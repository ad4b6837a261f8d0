package launch

import (
	"errors"
	"fmt"
	"strings"

	"github.com/mcpctl/mcpctl/internal/launch/pins"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/state"
)

// Verify compares a server's files with the lock. A package is verified when it is installed.
func Verify(dir, address string, locked *state.Server) error {
	reason := "the pinned files of " + address + " no longer match the lock"
	files, err := pins.Files(dir, locked.Launch.Stdio)
	if errors.Is(err, pins.ErrNoMatch) {
		return drifted(reason, err)
	} else if err != nil {
		return &Error{Kind: Setup, Reason: "the pinned files of " + address + " cannot be read", Cause: err}
	}

	const most = 5
	changed := pins.Differing(locked.Pins.Files, files)
	if len(changed) == 0 {
		return nil
	}
	if len(changed) > most {
		changed = append(changed[:most], fmt.Sprintf("and %d more", len(changed)-most))
	}
	return drifted(reason, errors.New(hidden.Escape(strings.Join(changed, ", "))))
}
