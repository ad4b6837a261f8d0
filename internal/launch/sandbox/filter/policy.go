//go:build linux && (amd64 || arm64)

package filter

import (
	"slices"

	"golang.org/x/sys/unix"
)

// The policy has taken into account the calls below firstUnassigned, and those from firstShared to newestCall.
// The numbers in between are kept for calls of one architecture, and are still being given out.
const (
	firstShared = unix.SYS_PIDFD_SEND_SIGNAL
	newestCall  = unix.SYS_MSEAL
)

func policy(signalsScoped bool) []rule {
	rules := slices.Concat(opening(), network(), metadata(), ioctls(), processes(), facilities())
	if !signalsScoped {
		rules = append(rules, signals()...)
	}
	return rules
}

// Held returns the numbers of the calls that may have to wait for the supervisor.
func Held() []uint32 {
	var calls []uint32
	for _, r := range policy(false) {
		if r.verdict == ask {
			calls = append(calls, r.call)
		}
	}
	return calls
}

// opening refuses the access mode that is for neither reading nor writing. Landlock allows
// it on every file, and merely to open a device, such as a watchdog or a serial line, acts on it.
func opening() []rule {
	return append(olderOpening(),
		when(unix.SYS_OPENAT, fail(unix.EACCES), withNoRight(2)),
		when(unix.SYS_OPENAT2, fail(unix.ENOSYS)), // its flags are out of a filter's sight
	)
}

func withNoRight(arg uint32) test { return masked(arg, unix.O_ACCMODE, unix.O_ACCMODE) }

// network leaves TCP sockets that only the supervisor can connect, and pairs that reach only each other.
func network() []rule {
	const typeMask = 0xf // without SOCK_NONBLOCK and SOCK_CLOEXEC
	stream, datagram := masked(1, typeMask, unix.SOCK_STREAM), masked(1, typeMask, unix.SOCK_DGRAM)
	var rules []rule
	for _, family := range []uint32{unix.AF_INET, unix.AF_INET6} {
		rules = append(rules,
			when(unix.SYS_SOCKET, allow, is(0, family), stream, is(2, 0)),
			when(unix.SYS_SOCKET, allow, is(0, family), stream, is(2, unix.IPPROTO_TCP)),
			when(unix.SYS_SOCKET, ask, is(0, family), datagram, is(2, 0)),
			when(unix.SYS_SOCKET, ask, is(0, family), datagram, is(2, unix.IPPROTO_UDP)),
		)
	}
	return append(rules,
		when(unix.SYS_SOCKET, fail(unix.EACCES)),
		when(unix.SYS_CONNECT, ask),
		when(unix.SYS_BIND, fail(unix.EACCES)),
		when(unix.SYS_LISTEN, fail(unix.EACCES)),

		// One of a pair of datagram sockets could send to any other by its name.
		when(unix.SYS_SOCKETPAIR, allow, is(0, unix.AF_UNIX), stream),
		when(unix.SYS_SOCKETPAIR, allow, is(0, unix.AF_UNIX), masked(1, typeMask, unix.SOCK_SEQPACKET)),
		when(unix.SYS_SOCKETPAIR, fail(unix.EACCES)),

		// TCP Fast Open connects without connect.
		when(unix.SYS_SENDTO, fail(unix.EOPNOTSUPP), hasAny(3, unix.MSG_FASTOPEN)),
		when(unix.SYS_SENDMSG, fail(unix.EOPNOTSUPP), hasAny(2, unix.MSG_FASTOPEN)),
		when(unix.SYS_SENDMMSG, fail(unix.EOPNOTSUPP), hasAny(3, unix.MSG_FASTOPEN)),

		// glibc's resolver gives up without this option, which the stand-in for its UDP socket lacks.
		when(unix.SYS_SETSOCKOPT, pretend, is(1, unix.SOL_IP), is(2, unix.IP_RECVERR)),
		when(unix.SYS_SETSOCKOPT, pretend, is(1, unix.SOL_IPV6), is(2, unix.IPV6_RECVERR)),
	)
}

// metadata covers what Landlock allows on every file. Programs already cope with
// file systems that have no extended attributes, so there seem to be none.
func metadata() []rule {
	return slices.Concat(
		each(ask, unix.SYS_FCHMOD, unix.SYS_FCHMODAT, unix.SYS_FCHMODAT2,
			unix.SYS_FCHOWN, unix.SYS_FCHOWNAT, unix.SYS_UTIMENSAT),
		each(ask, olderMetadataCalls()...),
		// A lease makes every other program wait to open the file.
		[]rule{when(unix.SYS_FCNTL, fail(unix.EINVAL), is(1, unix.F_SETLEASE))},
		each(fail(unix.EOPNOTSUPP),
			unix.SYS_SETXATTR, unix.SYS_LSETXATTR, unix.SYS_FSETXATTR,
			unix.SYS_GETXATTR, unix.SYS_LGETXATTR, unix.SYS_FGETXATTR,
			unix.SYS_LISTXATTR, unix.SYS_LLISTXATTR, unix.SYS_FLISTXATTR,
			unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR, unix.SYS_FREMOVEXATTR),
	)
}

// ioctls allows a few harmless requests. Among the others are those that type
// into a terminal, and those that change a file that is only open for reading.
func ioctls() []rule {
	const fionbio, fionclex, fioclex = 0x5421, 0x5450, 0x5451
	var rules []rule
	for _, request := range []uint32{
		fionbio, fionclex, fioclex, unix.TIOCINQ, unix.TIOCOUTQ,
		unix.TCGETS, unix.TCGETS2, unix.TIOCGWINSZ, unix.TIOCGPGRP,
	} {
		rules = append(rules, when(unix.SYS_IOCTL, allow, is(1, request)))
	}
	return append(rules, when(unix.SYS_IOCTL, fail(unix.ENOTTY)))
}

// processes keeps the server to its own processes, and all of those in the warden's sight.
func processes() []rule {
	const (
		escapes = unix.CLONE_UNTRACED | unix.CLONE_PARENT | unix.CLONE_NEWUSER | unix.CLONE_NEWNS |
			unix.CLONE_NEWPID | unix.CLONE_NEWNET | unix.CLONE_NEWIPC | unix.CLONE_NEWUTS | unix.CLONE_NEWCGROUP
		ioprioWhoProcess = 1
	)
	rules := []rule{
		when(unix.SYS_CLONE, fail(unix.EPERM), hasAny(0, escapes)),
		// A listener of its own would get the questions, once ours is closed.
		when(unix.SYS_SECCOMP, fail(unix.EPERM), hasAny(1, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER)),

		when(unix.SYS_SETPRIORITY, allow, is(0, unix.PRIO_PROCESS), is(1, 0)),
		when(unix.SYS_SETPRIORITY, ask, is(0, unix.PRIO_PROCESS)),
		when(unix.SYS_IOPRIO_SET, allow, is(0, ioprioWhoProcess), is(1, 0)),
	}
	for _, call := range []uint32{
		unix.SYS_PRLIMIT64, unix.SYS_SCHED_SETAFFINITY,
		unix.SYS_SCHED_SETPARAM, unix.SYS_SCHED_SETSCHEDULER, unix.SYS_SCHED_SETATTR,
	} {
		rules = append(rules, when(call, allow, is(0, 0)), when(call, ask))
	}
	return slices.Concat(rules,
		each(fail(unix.EPERM),
			unix.SYS_SETPRIORITY, unix.SYS_IOPRIO_SET, unix.SYS_UNSHARE, unix.SYS_SETNS,
			unix.SYS_PTRACE, unix.SYS_PROCESS_VM_READV, unix.SYS_PROCESS_VM_WRITEV, unix.SYS_KCMP,
			unix.SYS_PROCESS_MADVISE, unix.SYS_PROCESS_MRELEASE, unix.SYS_MIGRATE_PAGES, unix.SYS_MOVE_PAGES),
		// A filter cannot see the flags of clone3, or whom a pidfd names. Runtimes fall back to the older calls.
		each(fail(unix.ENOSYS), unix.SYS_CLONE3, unix.SYS_PIDFD_OPEN, unix.SYS_PIDFD_GETFD, unix.SYS_PIDFD_SEND_SIGNAL),
	)
}

// signals does the work of Landlock's signal scope on kernels before 6.12.
func signals() []rule {
	return append(
		each(ask, unix.SYS_KILL, unix.SYS_TKILL, unix.SYS_TGKILL, unix.SYS_RT_SIGQUEUEINFO, unix.SYS_RT_TGSIGQUEUEINFO),
		// The owner of a descriptor gets its SIGIO.
		when(unix.SYS_FCNTL, fail(unix.EPERM), is(1, unix.F_SETOWN)),
		when(unix.SYS_FCNTL, fail(unix.EPERM), is(1, unix.F_SETOWN_EX)),
		// A terminal makes its foreground processes the owner.
		when(unix.SYS_FCNTL, fail(unix.EPERM), is(1, unix.F_SETFL), hasAny(2, unix.O_ASYNC)),
	)
}

// facilities refuses what is shared with the user's other processes, or would get around the filter.
// Calls that need a capability are not listed, since the server has none.
func facilities() []rule {
	return slices.Concat(
		each(fail(unix.ENOSYS), unix.SYS_IO_URING_SETUP, unix.SYS_IO_URING_ENTER, unix.SYS_IO_URING_REGISTER),
		each(fail(unix.EPERM),
			unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY,
			unix.SYS_SHMGET, unix.SYS_SHMAT, unix.SYS_SHMCTL,
			unix.SYS_SEMGET, unix.SYS_SEMOP, unix.SYS_SEMTIMEDOP, unix.SYS_SEMCTL,
			unix.SYS_MSGGET, unix.SYS_MSGSND, unix.SYS_MSGRCV, unix.SYS_MSGCTL,
			unix.SYS_MQ_OPEN, unix.SYS_MQ_UNLINK,
			unix.SYS_BPF, unix.SYS_PERF_EVENT_OPEN, unix.SYS_USERFAULTFD, unix.SYS_SYSLOG,
			unix.SYS_FANOTIFY_INIT, unix.SYS_OPEN_BY_HANDLE_AT, unix.SYS_OPEN_TREE,
			unix.SYS_QUOTACTL, unix.SYS_QUOTACTL_FD),
	)
}
