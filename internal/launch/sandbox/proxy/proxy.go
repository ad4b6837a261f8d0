// Package proxy is the only network that a confined server has.
//
// It gives each name that the server looks up an address of its own, so the address of a
// connection says which host is meant, whatever the protocol. A connection to an allowed host is
// relayed as it is. If a secret is bound to that host, the proxy ends TLS itself, puts the secret
// in place of its placeholder, and takes it out of the reply.
package proxy

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"sync"
	"syscall"

	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/internal/wire/hosts"
)

// mostTasks keeps a server from using up our descriptors. A task is a socket or a request.
const mostTasks = 2048

// Config says what a [Proxy] allows.
type Config struct {
	Hosts   []hosts.Pattern
	Secrets []Secret
	// Blocked, if not nil, hears of each refusal once. It may be called from any goroutine.
	Blocked  func(Block)
	Upstream Upstream
}

// A Proxy serves one run of one server. The caller must call [Proxy.Close].
type Proxy struct {
	config     Config
	names      *directory
	authority  *authority      // nil without secrets
	transport  *http.Transport // for the hosts of secrets
	preloading sync.Once

	life context.Context
	end  context.CancelFunc

	mu       sync.Mutex
	reported map[Block]bool
	running  int
	tasks    sync.WaitGroup
}

// New returns a proxy, which opens no socket until it is asked to serve one.
func New(config Config) (*Proxy, error) {
	config.Upstream = config.Upstream.withDefaults()
	p := &Proxy{config: config, reported: make(map[Block]bool)}
	p.names = newDirectory(config.Hosts)
	p.transport = p.newTransport()
	if len(config.Secrets) > 0 {
		authority, err := newAuthority()
		if err != nil {
			return nil, fmt.Errorf("making the sandbox's certificate authority: %w", err)
		}
		p.authority = authority
	}
	p.life, p.end = context.WithCancel(context.Background())
	return p, nil
}

// Close ends every connection, and waits for the work on them.
func (p *Proxy) Close() {
	p.mu.Lock()
	p.end()
	p.mu.Unlock()
	p.tasks.Wait()
	p.transport.CloseIdleConnections()
}

func (p *Proxy) allows(d destination) bool { return d.in(p.config.Hosts) }

// Serve takes over conn, on which the server means to reach to, and serves it in the background.
// An error is what the server's connect should fail with.
func (p *Proxy) Serve(conn *net.TCPConn, to netip.AddrPort) error {
	return p.start(conn, func() (task, error) { return p.route(conn, to) })
}

// A task is the work on one socket.
type task func() error

func (p *Proxy) route(conn *net.TCPConn, to netip.AddrPort) (task, error) {
	meanings := p.names.meanings(to)
	if scopeOf(to.Addr()) == linkLocal {
		p.report(meanings[0].block(LinkLocal))
		return nil, syscall.EACCES
	}
	for _, d := range meanings {
		if p.allows(d) && len(p.secretsFor(d)) > 0 {
			return func() error { return p.intercept(conn, d) }, nil
		}
	}
	i := slices.IndexFunc(meanings, p.allows)
	if i < 0 {
		p.report(meanings[0].block(NotGranted))
		return nil, syscall.EACCES
	}
	d := meanings[i]
	if !d.onLoopback() {
		// The server's thread is waiting, and may be its event loop. It learns of a failure by a reset.
		return func() error { return p.dialAndRelay(conn, d) }, nil
	}
	// Loopback answers at once, so a program that waits for a port to open can be told the truth.
	upstream, err := p.dial(p.life, d)
	if err != nil {
		return nil, err
	}
	return func() error { return p.relay(conn, upstream, d) }, nil
}

// start prepares a task and runs it in the background. It closes conn when either the task or the proxy ends.
// The task is admitted first, because to prepare it may open a connection.
func (p *Proxy) start(conn net.Conn, prepare func() (task, error)) error {
	if err := p.enter(); err != nil {
		_ = conn.Close()
		return err
	}
	work, err := prepare()
	if err != nil {
		_ = conn.Close()
		p.leave()
		return err
	}
	release := context.AfterFunc(p.life, func() { _ = conn.Close() })
	rescue.Then(work, func(error) {
		release()
		_ = conn.Close()
		p.leave()
	})
	return nil
}

// enter admits a task, which must then call leave.
func (p *Proxy) enter() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.life.Err() != nil:
		return syscall.ENETDOWN
	case p.running >= mostTasks:
		return syscall.ENOBUFS
	}
	p.running++
	p.tasks.Add(1)
	return nil
}

func (p *Proxy) leave() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.running--
	p.tasks.Done()
}
