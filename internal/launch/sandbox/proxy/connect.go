package proxy

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
)

// dialThrough asks mcpctl's own proxy for a tunnel. That proxy resolves the name, and we may be unable to.
// A name that only a wildcard allows is still judged by the addresses that it has here, if it has any.
func (p *Proxy) dialThrough(ctx context.Context, via *url.URL, d destination) (net.Conn, error) {
	if !p.writtenExactly(d) {
		lookup, cancel := context.WithTimeout(ctx, attemptTimeout)
		addrs, _ := p.resolve(lookup, d)
		cancel()
		if err := p.judge(d, addrs); err != nil {
			return nil, err
		}
	}
	conn, err := p.config.Upstream.tunnel(ctx, via, d)
	if err != nil && !errors.Is(ctx.Err(), context.Canceled) {
		return nil, p.refuse(d, ProxyFailed)
	}
	return conn, err
}

func (u Upstream) tunnel(ctx context.Context, via *url.URL, d destination) (net.Conn, error) {
	port, known := map[string]string{"http": "80", "https": "443"}[via.Scheme]
	if !known {
		return nil, fmt.Errorf("a %s proxy is not supported", via.Scheme)
	}
	raw, err := u.Dial(ctx, "tcp", net.JoinHostPort(via.Hostname(), cmp.Or(via.Port(), port)))
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = raw.Close() })()
	conn := raw
	if via.Scheme == "https" {
		conn = tls.Client(raw, &tls.Config{ServerName: via.Hostname(), RootCAs: u.Roots})
	}
	if err := requestTunnel(conn, via.User, d); err != nil {
		return nil, errors.Join(err, raw.Close())
	}
	return conn, nil
}

func requestTunnel(conn net.Conn, user *url.Userinfo, d destination) error {
	request := &http.Request{
		Method: http.MethodConnect, URL: &url.URL{Opaque: d.address()}, Host: d.address(), Header: http.Header{},
	}
	if user != nil {
		password, _ := user.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+encodeBasic(user.Username()+":"+password))
	}
	if err := request.Write(conn); err != nil {
		return err
	}
	head := bufio.NewReader(byteByByte{io.LimitReader(conn, longestOpening)})
	reply, err := http.ReadResponse(head, request) //nolint:bodyclose // its body is the tunnel
	if err != nil {
		return err
	}
	if reply.StatusCode/100 != 2 {
		return fmt.Errorf("the proxy answered %d", reply.StatusCode)
	}
	return nil
}

func encodeBasic(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

// byteByByte keeps a buffer from reading ahead, into the greeting of a host that speaks first.
type byteByByte struct{ source io.Reader }

func (b byteByByte) Read(p []byte) (int, error) { return b.source.Read(p[:min(len(p), 1)]) }
