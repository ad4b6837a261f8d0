//go:build linux && (amd64 || arm64)

package supervisor

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A call is a system call whose thread waits for our answer.
type call struct {
	notification
	listener *listener
}

// intArg returns an argument that the kernel takes as an int.
func (c *call) intArg(i int) int { return int(int32(c.args[i])) }

// stillWaiting returns an error if the thread has died. What was learnt
// by its number counts only after this check, since numbers are given out again.
func (c *call) stillWaiting() error {
	id := c.id
	_, err := c.listener.ioctl(unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&id))
	return err
}

func (c *call) succeed(value int)     { c.respond(response{value: int64(value)}) }
func (c *call) fail(errno unix.Errno) { c.respond(response{errno: -int32(errno)}) }

// proceed lets the kernel carry out the call. That is sound only for a verdict on its registers alone.
func (c *call) proceed() { c.respond(response{flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}) }

// respond can fail only if nobody is waiting any more.
func (c *call) respond(r response) {
	r.id = c.id
	_, _ = c.listener.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&r))
}

// anyNumber lets [call.give] choose the descriptor's number.
const anyNumber = -1

// give puts a copy of file among the caller's descriptors, and returns its number there.
// Of flags, O_NONBLOCK and O_CLOEXEC are applied.
func (c *call) give(file *os.File, number, flags int) (int, error) {
	source := int(file.Fd())
	if err := unix.SetNonblock(source, flags&unix.O_NONBLOCK != 0); err != nil {
		return 0, err
	}
	add := addition{id: c.id, source: uint32(source), targetFlags: uint32(flags & unix.O_CLOEXEC)}
	if number != anyNumber {
		add.flags, add.target = unix.SECCOMP_ADDFD_FLAG_SETFD, uint32(number)
	}
	return c.listener.ioctl(unix.SECCOMP_IOCTL_NOTIF_ADDFD, unsafe.Pointer(&add))
}

// read copies size bytes from the caller's memory.
func (c *call) read(address uint64, size int) ([]byte, error) {
	data := make([]byte, size)
	local := []unix.Iovec{{Base: unsafe.SliceData(data), Len: uint64(size)}}
	remote := []unix.RemoteIovec{{Base: uintptr(address), Len: size}}
	n, err := unix.ProcessVMReadv(int(c.thread), local, remote, 0)
	if err != nil {
		return nil, err
	}
	if n < size {
		return nil, unix.EFAULT
	}
	return data, nil
}

// readPath copies a string a page at a time, because the page after its end may not be mapped.
func (c *call) readPath(address uint64) (string, error) {
	const smallestPage = 4096
	var path []byte
	for len(path) < unix.PathMax {
		data, err := c.read(address, int(smallestPage-address%smallestPage))
		if err != nil {
			return "", err
		}
		data, _, ended := bytes.Cut(data, []byte{0})
		path = append(path, data...)
		if ended {
			return string(path), nil
		}
		address += uint64(len(data))
	}
	return "", unix.ENAMETOOLONG
}

// procPath names an entry of the caller in /proc.
func (c *call) procPath(entry string) string { return fmt.Sprintf("/proc/%d/%s", c.thread, entry) }

// procField returns the number after "name:" in a file of /proc.
func procField(path, name string, base int) (int, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return 0, err
	}
	// A process chooses its own name, but the kernel escapes any line break in it.
	_, rest, _ := strings.Cut(string(text), "\n"+name+":")
	digits, _, _ := strings.Cut(rest, "\n")
	number, err := strconv.ParseInt(strings.TrimSpace(digits), base, 0)
	return int(number), err
}
