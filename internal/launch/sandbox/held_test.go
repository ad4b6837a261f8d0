//go:build linux && (amd64 || arm64)

package sandbox

import (
	"context"
	"errors"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcpctl/mcpctl/internal/rescue"
)

// crowd is how many threads connect at once.
const crowd = 100

func connectAtOnce(address string) error {
	return rescue.Each(make([]int, crowd), crowd, func(int, int) error { return errorOf(net.Dial("tcp", address)) })
}

// Each call that is being carried out costs mcpctl descriptors, and may cost it a thread.
func TestOnlySomeCallsAreCarriedOutAtOnce(t *testing.T) {
	m := thisMachine(t)
	var dialing, dialed atomic.Int32
	var tooMany atomic.Bool
	m.upstream.Dial = func(context.Context, string, string) (net.Conn, error) {
		if dialing.Add(1) > crowd/2 {
			tooMany.Store(true)
		}
		time.Sleep(200 * time.Millisecond) // a host that is slow to accept
		dialing.Add(-1)
		dialed.Add(1)
		return nil, errors.New("no route")
	}
	cmd := child("crowd", "127.0.0.1:25")
	cmd.Env = []string{"GOMAXPROCS=100"}
	_, err := m.run(t, cmd, Spec{Hosts: patterns(t, "127.0.0.1:25")})
	wantStopped(t, err)
	if tooMany.Load() || dialed.Load() != crowd {
		t.Errorf("%d were dialed; more than half at once: %v", dialed.Load(), tooMany.Load())
	}
}
