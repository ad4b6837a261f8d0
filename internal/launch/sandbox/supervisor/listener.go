//go:build linux && (amd64 || arm64)

package supervisor

import (
	"errors"
	"io"
	"os"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// deathGrace bounds the wait for killed processes to go. On older kernels one counts until it is reaped.
const deathGrace = time.Second

// These mirror struct seccomp_notif, seccomp_notif_resp and seccomp_notif_addfd of linux/seccomp.h.
type (
	notification struct {
		id     uint64
		thread uint32
		_      uint32 // flags
		number int32
		_      uint32 // the architecture, which the filter has checked
		_      uint64 // the instruction pointer
		args   [6]uint64
	}
	response struct {
		id    uint64
		value int64
		errno int32 // negated
		flags uint32
	}
	addition struct {
		id                                 uint64
		flags, source, target, targetFlags uint32
	}
)

// A listener is the descriptor on which a filter's held calls arrive.
type listener struct {
	file *os.File
	raw  syscall.RawConn
	// deadline is zero until the supervisor is stopped.
	deadline time.Time
}

func receiveListener(inbox *os.File) (*listener, error) {
	control := make([]byte, unix.CmsgSpace(4))
	_, n, _, _, err := unix.Recvmsg(int(inbox.Fd()), make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC)
	if err != nil {
		return nil, err
	}
	messages, err := unix.ParseSocketControlMessage(control[:n])
	if err != nil || len(messages) == 0 {
		return nil, errors.Join(io.ErrUnexpectedEOF, err)
	}
	fds, err := unix.ParseUnixRights(&messages[0])
	if err != nil || len(fds) == 0 {
		return nil, errors.Join(io.ErrUnexpectedEOF, err)
	}
	file := os.NewFile(uintptr(fds[0]), "seccomp")
	raw, err := file.SyscallConn()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &listener{file: file, raw: raw}, nil
}

// next waits for a call. It returns io.EOF when no process is left under the filter,
// and gives up soon after stop has become readable.
func (l *listener) next(stop *os.File) (*call, error) {
	for {
		if err := l.await(stop); err != nil {
			return nil, err
		}
		c := &call{listener: l}
		_, err := l.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&c.notification))
		// ENOENT means that the caller was interrupted or killed in the meantime.
		if !errors.Is(err, unix.ENOENT) {
			return c, err
		}
	}
}

// await returns when a call can be received. It does without Go's poller,
// which would take the POLLERR that a signal can cause here for a lasting fault.
func (l *listener) await(stop *os.File) error {
	for {
		watched := []unix.PollFd{{Fd: int32(l.file.Fd()), Events: unix.POLLIN}}
		timeout := int(time.Until(l.deadline).Milliseconds())
		if l.deadline.IsZero() {
			watched = append(watched, unix.PollFd{Fd: int32(stop.Fd()), Events: unix.POLLIN})
			timeout = -1
		} else if timeout <= 0 {
			return os.ErrDeadlineExceeded
		}
		_, err := unix.Poll(watched, timeout)
		switch {
		case err != nil && !errors.Is(err, unix.EINTR):
			return err
		case watched[0].Revents&unix.POLLIN != 0:
			return nil
		case watched[0].Revents&unix.POLLHUP != 0:
			return io.EOF
		case l.deadline.IsZero() && watched[1].Revents != 0:
			l.deadline = time.Now().Add(deathGrace)
		}
	}
}

func (l *listener) ioctl(request uintptr, arg unsafe.Pointer) (int, error) {
	var result uintptr
	for {
		var errno unix.Errno
		err := l.raw.Control(func(fd uintptr) {
			result, _, errno = unix.Syscall(unix.SYS_IOCTL, fd, request, uintptr(arg))
		})
		switch {
		case err != nil:
			return 0, err
		case errno == 0:
			return int(result), nil
		case errno != unix.EINTR:
			return 0, errno
		}
	}
}
