package cli

import (
	"runtime/debug"
	"sync"
)

// hurry has garbage collected less often until done is called. An agent waits for the gateway's start,
// and much of what that allocates stays in use.
func (a *app) hurry() (done func()) {
	const percent = 400
	if a.env.Get("GOGC") != "" {
		return func() {}
	}
	usual := debug.SetGCPercent(percent)
	return sync.OnceFunc(func() { debug.SetGCPercent(usual) })
}
