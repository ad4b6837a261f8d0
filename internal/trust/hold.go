package trust

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/launch"
	"github.com/mcpctl/mcpctl/internal/model/address"
	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

// A Verdict is whether, and where, a server may run. The zero value lets it run as it is declared.
type Verdict struct {
	Held *plan.Held
	// EmptyDir is true if it must start in an empty folder, where it finds none of the branch's files.
	EmptyDir bool
	// Touched is true if what it runs may differ from what the base has it run.
	Touched bool
}

// Err returns why the server is held, and how to release it, or nil.
func (v Verdict) Err() error {
	if v.Held == nil {
		return nil
	}
	return fmt.Errorf("%s\nAfter review, pass --trust %s@%s to release it", v.Held.Message, v.Held.Server, v.Held.Digest)
}

// Judge says whether a server may run with this launch and these pins. b may be nil.
func (b *Base) Judge(addr string, l *state.Launch, pinned state.Pins) Verdict {
	if b == nil {
		return Verdict{}
	}
	trusted := b.Lock.Servers[addr]
	// A package that the base runs without a pin is about to get one from its registry, and not from the branch.
	if trusted != nil && trusted.Pins.Package.IsZero() && pinned.Package.Version == "" {
		pinned.Package = state.Package{}
	}
	switch {
	case trusted == nil:
		return b.hold(addr, l, pinned, "It is not in the base's lock.")
	case !trusted.Launch.Equal(l):
		return b.hold(addr, l, pinned, "Its launch differs from that in the base's lock.")
	case !trusted.Pins.Equal(pinned):
		return b.hold(addr, l, pinned, "Its pins differ from those in the base's lock.")
	}

	exposure := b.exposure(l.Stdio, pinned)
	switch {
	case !b.getsSecret(l):
		return Verdict{Touched: exposure.reason != ""}
	case exposure.reason != "":
		return b.hold(addr, l, pinned, "It gets a credential and "+exposure.reason)
	}
	return Verdict{EmptyDir: exposure.inDir}
}

func (b *Base) getsSecret(l *state.Launch) bool {
	for range launch.InheritedSecrets(l.Stdio, b.opts.Env) {
		return true
	}
	return len(l.Credentials()) > 0
}

// hold holds a server, unless a reviewer has released it as it is now.
func (b *Base) hold(addr string, l *state.Launch, pinned state.Pins, reason string) Verdict {
	digest := b.digest(addr, l, pinned)
	stale := ""
	for _, entry := range b.opts.Trusted {
		selector, given, hasDigest := strings.Cut(entry, "@")
		if !address.Selects(selector, addr) {
			continue
		}
		if !hasDigest || given == digest {
			return Verdict{Touched: true}
		}
		stale = " The digest given to --trust is not the current one."
	}
	held := &plan.Held{Server: addr, Digest: digest, Message: reason + stale + " It was not started or contacted."}
	return Verdict{Held: held, Touched: true}
}

// digest takes in all that the branch controls, its locked tree too, so trust ends with the next push.
func (b *Base) digest(addr string, l *state.Launch, pinned state.Pins) string {
	covered := []json.RawMessage{exact.Marshal(addr), exact.Marshal(l), exact.Marshal(pinned)}
	if l.Stdio != nil {
		covered = append(covered, exact.Marshal(b.branch.contents))
	}
	return exact.HexDigest(exact.Marshal(covered))[:32]
}
