//go:build linux && (amd64 || arm64)

package stage

import (
	"encoding/binary"
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// SocketPair returns two connected sockets that keep messages apart, and ignore any address that a sender gives.
func SocketPair() (ours, theirs *os.File, err error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	return os.NewFile(uintptr(ends[0]), "socket"), os.NewFile(uintptr(ends[1]), "socket"), nil
}

// sendNumber and receiveNumber carry all that the stage and the warden say: a process ID, and then an errno.
func sendNumber(fd, number int) error {
	return unix.Send(fd, binary.NativeEndian.AppendUint32(nil, uint32(number)), unix.MSG_NOSIGNAL)
}

func receiveNumber(fd int) (int, error) {
	var message [4]byte
	for {
		n, err := unix.Read(fd, message[:])
		switch {
		case errors.Is(err, unix.EINTR):
			continue
		case err != nil:
			return 0, err
		case n != len(message):
			return 0, errors.New("it has gone")
		}
		return int(binary.NativeEndian.Uint32(message[:])), nil
	}
}
