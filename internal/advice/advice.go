// Package advice names the flags that go with the library's errors, which know nothing of a command line.
package advice

import (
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
	}
	return ""
}

// Message returns the text of an error, with its [Flag] on a last line.
func Message(err error) string {
	if flag := Flag(err); flag != "" {
		return err.Error() + "\n" + flag
	}
	return err.Error()
}
