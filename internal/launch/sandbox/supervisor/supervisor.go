//go:build linux && (amd64 || arm64)

// Package supervisor answers the system calls that the filter of a confined server holds back.
//
// A server can change its memory and its descriptors while a call waits. So a call that points
// to either never continues: the supervisor copies the arguments once, judges the copy, and does
// the work itself. See "Design goals" in seccomp_unotify(2).
package supervisor

import (
	"errors"
	"fmt"
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/mcpctl/mcpctl/internal/launch/sandbox/proxy"
	"github.com/mcpctl/mcpctl/internal/launch/sandbox/stage"
	"github.com/mcpctl/mcpctl/internal/rescue"
)

// mostCalls are carried out at once, since each takes descriptors and perhaps a thread of ours. The others wait.
const mostCalls = 32

// A Supervisor serves one stage, and the server that it becomes.
type Supervisor struct {
	// Socket is for the stage, which sends its listener there.
	Socket *os.File

	proxy    *proxy.Proxy
	writable []string
	inbox    *os.File // our end of Socket, which is shut down to say stop
	done     <-chan error
	calls    sync.WaitGroup
}

// Start returns a supervisor that leads connections to p, and lets the server change
// the mode, owner and times of files beneath writable. Those paths must be free of links.
// The caller must call [Supervisor.Stop].
func Start(p *proxy.Proxy, writable []string) (*Supervisor, error) {
	inbox, socket, err := stage.SocketPair()
	if err != nil {
		return nil, fmt.Errorf("making a socket for the sandbox's supervisor: %w", err)
	}
	s := &Supervisor{Socket: socket, proxy: p, writable: writable, inbox: inbox}
	s.done = rescue.Go(s.serve)
	return s, nil
}

// Stop waits for the server's processes, which must have been killed, to be gone.
func (s *Supervisor) Stop() {
	_ = unix.Shutdown(int(s.inbox.Fd()), unix.SHUT_RD) // a listener that was already sent is still received
	<-s.done
	_ = s.inbox.Close()
	_ = s.Socket.Close()
}

// serve ends with the last process of the server. If it ends early, held calls fail with ENOSYS.
func (s *Supervisor) serve() error {
	l, err := receiveListener(s.inbox)
	if err != nil {
		return err
	}
	defer s.calls.Wait()
	defer l.file.Close()
	busy := make(chan struct{}, mostCalls)
	for {
		c, err := l.next(s.inbox)
		if err != nil {
			return err
		}
		busy <- struct{}{}
		s.calls.Add(1)
		rescue.Then(func() error { return s.handle(c) }, func(err error) {
			if err != nil {
				c.fail(errnoOf(err))
			}
			<-busy
			s.calls.Done()
		})
	}
}

// handle answers c, or returns the error with which c is to fail.
func (s *Supervisor) handle(c *call) error {
	switch c.number {
	case unix.SYS_CONNECT:
		return s.connect(c)
	case unix.SYS_SOCKET:
		return s.openResolver(c)
	}
	if target, ok := targetOf(c); ok {
		return permitWithin(c, target)
	}
	return s.changeMetadata(c)
}

func errnoOf(err error) unix.Errno {
	if errno, ok := errors.AsType[unix.Errno](err); ok {
		return errno
	}
	return unix.EACCES
}
