package machine

import (
	"errors"
	"fmt"
)

// The errors that callers act on.
var (
	ErrReplaced  = errors.New("the registry serves other content for this version than the lock pins")
	ErrNotCached = errors.New("it is not in the cache yet")
	ErrOffline   = errors.New("it must be looked up")
)

// OptOut is the advice for a package that cannot be pinned.
const OptOut = "To run it as written, without a pin, set pin_package = false in its stdio block"

// Repin is the advice for a pin that cannot be used.
const Repin = `Restore the lock from version control, or pin it anew with "mcpctl apply --upgrade"`

// Unpinnable words why a request of a launch can get no pin.
func Unpinnable(spec string, cause error) error {
	return fmt.Errorf("%q cannot be pinned: %w\n%s", spec, cause, OptOut)
}

// InvalidPin words why what a lock has for a request is refused. A branch may have edited the lock.
func InvalidPin(spec string, cause error) error {
	return fmt.Errorf("the lock's pin of %q is not valid: %w\n%s", spec, cause, Repin)
}
