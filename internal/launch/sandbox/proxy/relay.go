package proxy

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"

	"github.com/mcpctl/mcpctl/internal/rescue"
)

const (
	tlsHandshake   = 0x16 // the first byte of TLS
	longestOpening = 1 << 17
)

func (p *Proxy) dialAndRelay(conn *net.TCPConn, d destination) error {
	upstream, err := p.dial(p.life, d)
	if err != nil {
		reset(conn)
		return err
	}
	return p.relay(conn, upstream, d)
}

// relay copies both ways until both have ended, or one fails.
func (p *Proxy) relay(conn *net.TCPConn, upstream *link, d destination) error {
	defer upstream.Close()
	abortOn := func(err error) error {
		if err != nil {
			reset(conn)
			_ = upstream.Close()
		}
		return err
	}
	// This way starts at once, because in some protocols the host speaks first.
	down := rescue.Go(func() error { return abortOn(pour(conn, upstream.Conn)) })
	err := p.passOpening(conn, upstream, d)
	if err == nil {
		err = pour(upstream.Conn, conn)
	}
	err = abortOn(err)
	return errors.Join(err, <-down)
}

// pour copies src to dst, and passes on its end.
func pour(dst, src net.Conn) error {
	if _, err := io.Copy(dst, src); err != nil {
		return err
	}
	if half, ok := dst.(interface{ CloseWrite() error }); ok {
		_ = half.CloseWrite() // if the peer has gone, the other way will find out
	}
	return nil
}

// reset closes conn so that its peer sees a failure, not an orderly end.
func reset(conn *net.TCPConn) {
	_ = conn.SetLinger(0)
	_ = conn.Close()
}

// passOpening forwards the first thing that the server says, unless it is TLS
// or HTTP for a host that is not allowed: many hosts may live at one address.
func (p *Proxy) passOpening(conn net.Conn, upstream io.Writer, d destination) error {
	if !d.named() {
		return nil
	}
	var said bytes.Buffer
	opening := bufio.NewReader(io.TeeReader(io.LimitReader(conn, longestOpening), &said))
	asked, err := hostAskedFor(conn, opening)
	if err != nil {
		return err
	}
	if asked != "" && !p.allows(destination{asked, d.port}) {
		return p.refuse(d, MismatchedHost)
	}
	_, err = said.WriteTo(upstream)
	return err
}

// hostAskedFor returns the server name of a TLS handshake or the Host of an HTTP request, and else "".
func hostAskedFor(conn net.Conn, opening *bufio.Reader) (string, error) {
	_, _ = opening.Peek(1) // an early end is for the copy to pass on
	start, _ := opening.Peek(opening.Buffered())
	if len(start) > 0 && start[0] == tlsHandshake {
		// Hosts accept any minor version in a record. The type of its message tells TLS from other protocols.
		const major, typeAt, clientHello = 3, 5, 1
		record, _ := opening.Peek(typeAt + 1)
		if len(record) > typeAt && record[1] == major && record[typeAt] == clientHello {
			return serverName(overheard{conn, opening})
		}
		return "", nil
	}
	line, _, _ := bytes.Cut(start, []byte("\n"))
	line = bytes.TrimSuffix(line, []byte("\r"))
	if !bytes.HasSuffix(line, []byte(" HTTP/1.1")) && !bytes.HasSuffix(line, []byte(" HTTP/1.0")) {
		return "", nil
	}
	request, err := http.ReadRequest(opening)
	if err != nil {
		return "", err
	}
	return (&url.URL{Host: request.Host}).Hostname(), nil
}

// serverName lets crypto/tls read a ClientHello, and stops it there.
func serverName(conn net.Conn) (name string, err error) {
	heard := errors.New("heard enough")
	err = tls.Server(conn, &tls.Config{GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		name = hello.ServerName
		return nil, heard
	}}).Handshake()
	if !errors.Is(err, heard) {
		return "", err
	}
	return name, nil
}

// An overheard connection can be read from, but not answered.
type overheard struct {
	net.Conn
	said io.Reader
}

func (o overheard) Read(p []byte) (int, error) { return o.said.Read(p) }
func (overheard) Write(p []byte) (int, error)  { return len(p), nil }
