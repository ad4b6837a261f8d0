package gate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/internal/version"
)

// agree refuses a request that, run alone, would have reached another server, or the same one as somebody else.
// What a command does not set, it takes from exec.
func (h *Host) agree(r request) error {
	differs := func(what string) error {
		return fmt.Errorf("%s differs from that of the mcpctl exec that this runs in\n"+
			"Nothing was sent. Give exec the same, or unset %s to run this by itself", what, SocketEnv)
	}
	switch {
	case r.Version != version.String():
		return differs("the version of mcpctl")
	case r.Terms.Reveal && !h.Terms.Reveal:
		return differs("--reveal")
	}
	for _, name := range slices.Sorted(maps.Keys(r.Terms.Settings)) {
		if r.Terms.Settings[name] != h.Terms.Settings[name] {
			return differs(hidden.Escape(name))
		}
	}
	credentials := h.Credentials(r.Server)
	for _, name := range slices.Sorted(maps.Keys(r.Terms.Env)) {
		matters := strings.HasPrefix(name, "MCPCTL_") && name != SocketEnv || slices.Contains(credentials, name)
		if matters && r.Terms.Env[name] != h.Terms.Env[name] {
			return differs("the value of " + hidden.Escape(name))
		}
	}
	return nil
}
