package proxy

import (
	"bufio"
	"context"
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"
)

// intercept serves HTTP on a connection to the host of a secret.
func (p *Proxy) intercept(raw net.Conn, d destination) error {
	p.preloading.Do(p.config.Upstream.preloadRoots)
	opening := bufio.NewReader(raw)
	first, err := opening.Peek(1)
	if err != nil {
		return err
	}
	secure := first[0] == tlsHandshake
	only := &soleListener{addr: raw.LocalAddr(), closed: make(chan struct{})}
	only.conn = &acceptedConn{Conn: raw, reader: opening, listener: only}
	if secure {
		only.conn = tls.Server(only.conn, p.impersonation(d))
	}
	server := &http.Server{
		Handler:                      &exchange{proxy: p, to: d, secure: secure, secrets: p.secretsFor(d)},
		BaseContext:                  func(net.Listener) context.Context { return p.life },
		ErrorLog:                     silentLog(),
		DisableGeneralOptionsHandler: true,
	}
	return server.Serve(only)
}

func (p *Proxy) impersonation(d destination) *tls.Config {
	return &tls.Config{
		NextProtos:             []string{"h2", "http/1.1"},
		SessionTicketsDisabled: true, // their key would not outlive the connection
		GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
			if hello.ServerName != "" && !d.isHost(hello.ServerName) {
				return nil, p.refuse(d, MismatchedHost)
			}
			return p.authority.certificate(d.host)
		},
	}
}

// newTransport returns the client side, which verifies each host before it sends a request.
func (p *Proxy) newTransport() *http.Transport {
	return &http.Transport{
		DialContext:         p.dialForTransport,
		TLSClientConfig:     &tls.Config{RootCAs: p.config.Upstream.Roots},
		TLSHandshakeTimeout: dialTimeout,
		ForceAttemptHTTP2:   true,
		DisableCompression:  true,
		MaxIdleConns:        64,
		MaxIdleConnsPerHost: 16,
		IdleConnTimeout:     90 * time.Second,
	}
}

// dialForTransport is a task of its own, because a transport lets a dial outlive its request.
func (p *Proxy) dialForTransport(ctx context.Context, _, address string) (net.Conn, error) {
	if err := p.enter(); err != nil {
		return nil, err
	}
	defer p.leave()
	host, digits, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	port, err := strconv.ParseUint(digits, 10, 16)
	if err != nil {
		return nil, err
	}
	conn, err := p.dial(ctx, destination{host, uint16(port)})
	if err != nil {
		return nil, err
	}
	return conn, nil
}

// silentLog keeps net/http from printing what a peer sent.
func silentLog() *log.Logger { return log.New(io.Discard, "", 0) }

// A soleListener yields one connection, and ends when that is closed.
type soleListener struct {
	conn   net.Conn
	addr   net.Addr
	closed chan struct{}
	once   sync.Once
}

func (l *soleListener) Accept() (net.Conn, error) {
	if conn := l.conn; conn != nil {
		l.conn = nil
		return conn, nil
	}
	<-l.closed
	return nil, net.ErrClosed
}

func (l *soleListener) Close() error {
	l.once.Do(func() { close(l.closed) })
	return nil
}

func (l *soleListener) Addr() net.Addr { return l.addr }

// An acceptedConn gives back what was peeked at, and closes its listener with itself.
type acceptedConn struct {
	net.Conn
	reader   io.Reader
	listener io.Closer
}

func (c *acceptedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }

func (c *acceptedConn) Close() error {
	defer c.listener.Close()
	return c.Conn.Close()
}
