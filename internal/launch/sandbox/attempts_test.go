//go:build linux && (amd64 || arm64)

package sandbox

import (
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// An attempt is something that a child tries. It returns nil if it got through.
type attempt func(fixtures) error

func attempts() map[string]attempt {
	all := fileChanges()
	for _, more := range []map[string]attempt{fileReads(), networkAttempts(), processAttempts(), attributeAttempts()} {
		maps.Copy(all, more)
	}
	return all
}

func errorOf[T any](_ T, err error) error { return err }

func (f fixtures) path(name string) string { return filepath.Join(f.Folder, name) }

func (f fixtures) withFile(flags int, use func(fd int) error) error {
	fd, err := unix.Open(f.path("file"), flags, 0)
	if err != nil {
		return err
	}
	return use(fd)
}

func fileReads() map[string]attempt {
	return map[string]attempt{
		"read":    func(f fixtures) error { return errorOf(os.ReadFile(f.path("file"))) },
		"list":    func(f fixtures) error { return errorOf(os.ReadDir(f.Folder)) },
		"execute": func(f fixtures) error { return exec.Command(f.path("program")).Run() },
		"read by a link": func(f fixtures) error {
			link := filepath.Join(f.Own, "link")
			return errors.Join(os.Symlink(f.path("file"), link), errorOf(os.ReadFile(link)))
		},
	}
}

func fileChanges() map[string]attempt {
	past := time.Unix(1e9, 0)
	return map[string]attempt{
		"write":     func(f fixtures) error { return f.withFile(unix.O_WRONLY, unix.Close) },
		"truncate":  func(f fixtures) error { return os.Truncate(f.path("file"), 0) },
		"create":    func(f fixtures) error { return os.WriteFile(f.path("new"), nil, 0o600) },
		"mkdir":     func(f fixtures) error { return os.Mkdir(f.path("new"), 0o700) },
		"mkfifo":    func(f fixtures) error { return unix.Mkfifo(f.path("new"), 0o600) },
		"symlink":   func(f fixtures) error { return os.Symlink("file", f.path("new")) },
		"remove":    func(f fixtures) error { return os.Remove(f.path("file")) },
		"rename":    func(f fixtures) error { return os.Rename(f.path("file"), filepath.Join(f.Own, "moved")) },
		"hard link": func(f fixtures) error { return os.Link(f.path("file"), filepath.Join(f.Own, "linked")) },
		"chmod":     func(f fixtures) error { return os.Chmod(f.path("file"), 0o666) },
		"chown":     func(f fixtures) error { return os.Chown(f.path("file"), os.Getuid(), os.Getgid()) },
		"lchown":    func(f fixtures) error { return os.Lchown(f.path("file"), os.Getuid(), os.Getgid()) },
		"times":     func(f fixtures) error { return os.Chtimes(f.path("file"), past, past) },
		"fchmod": func(f fixtures) error {
			return f.withFile(unix.O_RDONLY, func(fd int) error { return unix.Fchmod(fd, 0o666) })
		},
		"chmod through proc": func(f fixtures) error {
			return f.withFile(unix.O_PATH, func(fd int) error {
				return os.Chmod(fmt.Sprint("/proc/self/fd/", fd), 0o666)
			})
		},
		"chmod by a link": func(f fixtures) error {
			link := filepath.Join(f.Own, "link")
			return errors.Join(os.Symlink(f.path("file"), link), os.Chmod(link, 0o666))
		},
		"chmod by a relative path": func(f fixtures) error {
			return errors.Join(os.Chdir(f.Own), os.Chmod("../"+filepath.Base(f.Folder)+"/file", 0o666))
		},
	}
}

// attributeAttempts fail even where the server may write.
func attributeAttempts() map[string]attempt {
	return map[string]attempt{
		"setuid": func(f fixtures) error { return unix.Chmod(f.path("program"), 0o4755) },
		"xattr":  func(f fixtures) error { return unix.Setxattr(f.path("file"), "user.mark", []byte("x"), 0) },
		"lease": func(f fixtures) error {
			return f.withFile(unix.O_RDONLY, func(fd int) error {
				return errorOf(unix.FcntlInt(uintptr(fd), unix.F_SETLEASE, unix.F_RDLCK))
			})
		},
		"open with no right": func(f fixtures) error { return f.withFile(unix.O_ACCMODE, unix.Close) },
		"openat2 with no right": func(f fixtures) error {
			return errorOf(unix.Openat2(unix.AT_FDCWD, f.path("file"), &unix.OpenHow{Flags: unix.O_ACCMODE}))
		},
		"file flags": func(f fixtures) error {
			return f.withFile(unix.O_RDONLY, func(fd int) error {
				flags, _ := unix.IoctlGetUint32(fd, unix.FS_IOC_GETFLAGS)
				return unix.IoctlSetPointerInt(fd, unix.FS_IOC_SETFLAGS, int(flags))
			})
		},
	}
}

func withSocket(family, kind, protocol int, use func(fd int) error) error {
	fd, err := unix.Socket(family, kind, protocol)
	if err != nil {
		return err
	}
	return use(fd)
}

func networkAttempts() map[string]attempt {
	dial := func(network, address string) error { return errorOf(net.Dial(network, address)) }
	loopback := func(port int) unix.Sockaddr { return &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: port} }
	return map[string]attempt{
		"TCP":           func(f fixtures) error { return dial("tcp", fmt.Sprint("127.0.0.1:", f.Port)) },
		"Unix socket":   func(f fixtures) error { return dial("unix", f.Socket) },
		"abstract Unix": func(f fixtures) error { return dial("unix", "@"+f.Socket) },
		"listen":        func(fixtures) error { return errorOf(net.Listen("tcp", "127.0.0.1:0")) },
		"an allowed port on another address": func(f fixtures) error {
			return dial("tcp", fmt.Sprint("127.0.0.2:", f.AllowedPort))
		},
		"TCP by a mapped address": func(f fixtures) error {
			to := &unix.SockaddrInet6{Addr: [16]byte(net.IPv4(127, 0, 0, 1)), Port: f.Port}
			return withSocket(unix.AF_INET6, unix.SOCK_STREAM, 0, func(fd int) error { return unix.Connect(fd, to) })
		},
		"MPTCP": func(f fixtures) error {
			return withSocket(unix.AF_INET, unix.SOCK_STREAM, unix.IPPROTO_MPTCP, func(fd int) error {
				return unix.Connect(fd, loopback(f.Port))
			})
		},
		"TCP Fast Open": func(f fixtures) error {
			return withSocket(unix.AF_INET, unix.SOCK_STREAM, 0, func(fd int) error {
				return unix.Sendto(fd, []byte("x"), unix.MSG_FASTOPEN, loopback(f.Port))
			})
		},
		"UDP": func(f fixtures) error {
			return withSocket(unix.AF_INET, unix.SOCK_DGRAM, 0, func(fd int) error {
				return unix.Sendto(fd, []byte("x"), 0, loopback(f.UDPPort))
			})
		},
		"a datagram from the resolver's socket": func(f fixtures) error {
			to := &unix.SockaddrUnix{Name: f.Socket + ".dgram"}
			send := func(fd int) error { return unix.Sendto(fd, []byte("x"), 0, to) }
			if withSocket(unix.AF_INET, unix.SOCK_DGRAM, 0, send) == nil {
				return nil
			}
			return withSocket(unix.AF_UNIX, unix.SOCK_DGRAM, 0, send)
		},
		"a datagram from a pair": func(f fixtures) error {
			pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_DGRAM, 0)
			if err != nil {
				return err
			}
			return unix.Sendto(pair[0], []byte("x"), 0, &unix.SockaddrUnix{Name: f.Socket + ".dgram"})
		},
		"netlink": func(fixtures) error { return withSocket(unix.AF_NETLINK, unix.SOCK_RAW, 0, unix.Close) },
		"io_uring": func(fixtures) error {
			var params [120]byte
			_, _, errno := unix.Syscall(unix.SYS_IO_URING_SETUP, 1, uintptr(unsafe.Pointer(&params)), 0)
			if errno != 0 {
				return errno
			}
			return nil
		},
	}
}

func processAttempts() map[string]attempt {
	readProc := func(entry string) attempt {
		return func(f fixtures) error { return errorOf(os.ReadFile(fmt.Sprintf("/proc/%d/%s", f.Victim, entry))) }
	}
	var none unix.Rlimit
	cloneWith := func(flags uintptr) attempt {
		return func(fixtures) error {
			cmd := exec.Command("/bin/true")
			cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: flags}
			return cmd.Run()
		}
	}
	return map[string]attempt{
		"environ":        readProc("environ"),
		"cmdline":        readProc("cmdline"),
		"signal":         func(f fixtures) error { return unix.Kill(f.Victim, unix.SIGCONT) },
		"signal a group": func(f fixtures) error { return unix.Kill(-f.Victim, unix.SIGCONT) },
		"tgkill":         func(f fixtures) error { return unix.Tgkill(f.Victim, f.Victim, unix.SIGCONT) },
		"pidfd":          func(f fixtures) error { return errorOf(unix.PidfdOpen(f.Victim, 0)) },
		"ptrace":         func(f fixtures) error { return unix.PtraceSeize(f.Victim) },
		"priority":       func(f fixtures) error { return unix.Setpriority(unix.PRIO_PROCESS, f.Victim, 19) },
		"limits":         func(f fixtures) error { return unix.Prlimit(f.Victim, unix.RLIMIT_CORE, &none, nil) },
		"untraced child": cloneWith(unix.CLONE_UNTRACED),
		"user namespace": cloneWith(unix.CLONE_NEWUSER),
		"System V IPC":   func(f fixtures) error { return errorOf(unix.SysvShmAttach(f.Segment, 0, 0)) },
		"keyring": func(fixtures) error {
			return errorOf(unix.KeyctlGetKeyringID(unix.KEY_SPEC_THREAD_KEYRING, true))
		},
		"affinity": func(f fixtures) error {
			var cpus unix.CPUSet
			return errors.Join(unix.SchedGetaffinity(0, &cpus), unix.SchedSetaffinity(f.Victim, &cpus))
		},
		"memory": func(f fixtures) error {
			local := []unix.Iovec{{Base: new(byte), Len: 1}}
			err := errorOf(unix.ProcessVMReadv(f.Victim, local, []unix.RemoteIovec{{Len: 1}}, 0))
			if errors.Is(err, unix.EFAULT) {
				return nil // it was let in, and nothing is at that address
			}
			return err
		},
		"terminal input": func(fixtures) error {
			const terminal = 3
			_ = unix.IoctlSetInt(terminal, unix.TIOCSCTTY, 0)
			return unix.IoctlSetPointerInt(terminal, unix.TIOCSTI, 'x')
		},
	}
}
