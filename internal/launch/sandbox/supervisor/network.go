//go:build linux && (amd64 || arm64)

package supervisor

import (
	"encoding/binary"
	"errors"
	"net"
	"net/netip"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/mcpctl/mcpctl/internal/launch/sandbox/stage"
)

const dnsPort = 53

// openResolver answers a request for a UDP socket with one that leads only to the proxy's name server.
func (s *Supervisor) openResolver(c *call) error {
	ours, theirs, err := stage.SocketPair()
	if err != nil {
		return err
	}
	defer theirs.Close()
	defer ours.Close()
	conn, err := net.FileConn(ours)
	if err != nil {
		return err
	}
	if err := s.proxy.ServeNames(conn); err != nil {
		return err
	}
	// SOCK_NONBLOCK and SOCK_CLOEXEC have the values of their O_ namesakes.
	number, err := c.give(theirs, anyNumber, c.intArg(1))
	if err != nil {
		return err
	}
	c.succeed(number)
	return nil
}

// connect replaces the caller's socket by one that is connected to the proxy.
func (s *Supervisor) connect(c *call) error {
	number := c.intArg(0)
	protocol, flags, err := c.socket(number)
	if err != nil {
		return err
	}
	to, err := c.readAddress(c.args[1], c.intArg(2))
	if err != nil {
		return err
	}
	if err := c.stillWaiting(); err != nil {
		return err
	}
	if !strings.HasPrefix(protocol, "TCP") {
		// It stands in for a UDP socket, and already leads to the only name server.
		if to.Port() != dnsPort {
			return unix.ENETUNREACH
		}
		c.succeed(0)
		return nil
	}

	ours, theirs, err := loopbackPair(protocol == "TCPv6")
	if err != nil {
		return err
	}
	defer theirs.Close()
	if err := s.proxy.Serve(ours, to); err != nil {
		return err
	}
	if _, err := c.give(theirs, number, flags); err != nil {
		return err
	}
	c.succeed(0)
	return nil
}

// socket returns the kernel's name for the protocol of one of the caller's descriptors, and its O_ flags.
func (c *call) socket(number int) (protocol string, flags int, err error) {
	flags, err = procField(c.procPath("fdinfo/"+strconv.Itoa(number)), "flags", 8)
	if errors.Is(err, unix.ENOENT) {
		return "", 0, unix.EBADF
	}
	if err != nil {
		return "", 0, err
	}
	var name [32]byte
	if _, err := unix.Getxattr(c.procPath("fd/"+strconv.Itoa(number)), "system.sockprotoname", name[:]); err != nil {
		return "", 0, unix.ENOTSOCK
	}
	return unix.ByteSliceToString(name[:]), flags, nil
}

// readAddress copies a struct sockaddr_in or sockaddr_in6, and refuses any other.
func (c *call) readAddress(address uint64, size int) (netip.AddrPort, error) {
	if size < unix.SizeofSockaddrInet4 {
		return netip.AddrPort{}, unix.EINVAL
	}
	raw, err := c.read(address, min(size, unix.SizeofSockaddrInet6))
	if err != nil {
		return netip.AddrPort{}, err
	}
	family, port := binary.NativeEndian.Uint16(raw), binary.BigEndian.Uint16(raw[2:])
	switch {
	case family == unix.AF_INET:
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte(raw[4:])), port), nil
	case family == unix.AF_INET6 && len(raw) >= 8+net.IPv6len:
		return netip.AddrPortFrom(netip.AddrFrom16([16]byte(raw[8:])).Unmap(), port), nil
	default:
		return netip.AddrPort{}, unix.EACCES
	}
}

// loopbackPair returns the two ends of a TCP connection. Programs set TCP's options on a
// socket and ask for its address, so a pair of Unix sockets would not do.
func loopbackPair(ipv6 bool) (ours *net.TCPConn, theirs *os.File, err error) {
	loopback := netip.AddrFrom4([4]byte{127, 0, 0, 1})
	door, err := net.ListenTCP("tcp4", net.TCPAddrFromAddrPort(netip.AddrPortFrom(loopback, 0)))
	if err != nil {
		return nil, nil, err
	}
	defer door.Close()
	theirs, from, err := dialDoor(netip.AddrPortFrom(loopback, uint16(door.Addr().(*net.TCPAddr).Port)), ipv6)
	if err != nil {
		return nil, nil, err
	}
	for {
		ours, err := door.AcceptTCP()
		if err != nil {
			return nil, nil, errors.Join(err, theirs.Close())
		}
		peer := ours.RemoteAddr().(*net.TCPAddr)
		if peer.Port == from && peer.IP.Equal(loopback.AsSlice()) {
			return ours, theirs, nil
		}
		_ = ours.Close() // another process found the port
	}
}

// dialDoor connects a socket of the caller's family to an IPv4 address, and returns its own port too.
func dialDoor(door netip.AddrPort, ipv6 bool) (socket *os.File, port int, err error) {
	family := unix.AF_INET
	var to unix.Sockaddr = &unix.SockaddrInet4{Addr: door.Addr().As4(), Port: int(door.Port())}
	if ipv6 {
		family, to = unix.AF_INET6, &unix.SockaddrInet6{Addr: door.Addr().As16(), Port: int(door.Port())}
	}
	fd, err := unix.Socket(family, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, 0, err
	}
	socket = os.NewFile(uintptr(fd), "socket")
	// Options of the socket that this one replaces are lost, and most programs want the first.
	_ = unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_NODELAY, 1)
	if ipv6 {
		_ = unix.SetsockoptInt(fd, unix.IPPROTO_IPV6, unix.IPV6_V6ONLY, 0)
	}
	if err := unix.Connect(fd, to); err != nil {
		return nil, 0, errors.Join(err, socket.Close())
	}
	local, err := unix.Getsockname(fd)
	switch local := local.(type) {
	case *unix.SockaddrInet4:
		return socket, local.Port, nil
	case *unix.SockaddrInet6:
		return socket, local.Port, nil
	default:
		return nil, 0, errors.Join(unix.EAFNOSUPPORT, err, socket.Close())
	}
}
