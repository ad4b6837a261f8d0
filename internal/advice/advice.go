// Package advice names the flags that go with the library's errors, which know nothing of a command line.
package advice

import (
	"cmp"
	"errors"

	"github.com/mcpctl/mcpctl/mcpclient"
)

// Flag returns a sentence on the flag that decided an error, or "".
func Flag(err error) string {
	switch {
	case errors.Is(err, mcpclient.ErrMutation):
		return "A call that may change something needs --allow-mutation."
	case errors.Is(err, mcpclient.ErrOffline):
		return "That needs the network, which --offline rules out."
	case errors.Is(err, mcpclient.ErrChildren):
		return "The limit is --max-children."
	case errors.Is(err, mcpclient.ErrChildrenPerCaller):
		return "The limit is --max-children-per-caller."
	}
	return ""
}

// Message returns the text of an error, with its [Flag] on a last line.
func Message(err error) string {
	if flag := cmp.Or(Flag(err), forCall(err)); flag != "" {
		return err.Error() + "\n" + flag
	}
	return err.Error()
}

// forCall says how the call command gives what a call lacked. That is of no use to an agent.
func forCall(err error) string {
	missing, lacksInput := errors.AsType[*mcpclient.MissingInput](err)
	switch {
	case errors.Is(err, mcpclient.ErrUnconfirmed):
		return `"mcpctl call" asks on a terminal, and the gateway asks through a client that supports elicitation.`
	case lacksInput && missing.Forwarded:
		return `"mcpctl call" fills in forms on a terminal or from --answer, and takes roots from --root. It has no model.`
	}
	return ""
}
